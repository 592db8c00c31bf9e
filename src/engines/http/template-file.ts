import { readFileSync } from "node:fs";
import { DocotError, messageOf } from "../../base/errors.js";
import { expandHome } from "../../base/home.js";
import { chatFrame } from "../chat-frame.js";
import type { ChatTemplate } from "../engine.js";

const UNTOLD = { bos: "DOCOT-BOS", eos: "DOCOT-EOS" };

function read(path: string): string {
  try {
    return readFileSync(expandHome(path), "utf8");
  } catch (error) {
    throw new DocotError(`Cannot read the chat template: ${messageOf(error)}.`, 'Give a Jinja file, or "none".');
  }
}

/** The user's own template. It is refused if it prints a token whose text the server does not tell. */
export function templateFile(path: string, { bos, eos }: { bos?: string; eos?: string }): ChatTemplate {
  const source = read(path);
  const { before, after } = chatFrame({ template: { source, bos: bos ?? UNTOLD.bos, eos: eos ?? UNTOLD.eos } }, path);
  for (const [token, marker] of Object.entries(UNTOLD)) {
    if ((before + after).includes(marker))
      throw new DocotError(
        `${path} prints ${token}_token, whose text the server does not tell.`,
        `Begin the file with {% set ${token}_token = "..." %}, taking the text from the model's tokenizer_config.json.`,
      );
  }
  return { source, bos: bos ?? "", eos: eos ?? "" };
}
