import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { DocotError, messageOf } from "../../base/errors.js";
import { expandHome } from "../../base/installation.js";
import { chatFrame } from "../chat-frame.js";
import { controlLookalikesIn } from "../control-tokens.js";
import type { ChatTemplate } from "../engine.js";
import { Fault, isFault } from "./fault.js";
import type { ServerTokenizer } from "./profiles/profile.js";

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

const MESSAGE = "DOCOT-USER-MESSAGE";
const NO_TEMPLATE = /must provide a chat template|chat_template is not set|(?:no|not have a) chat template/i;
const REMEDY = 'Give the model\'s Jinja file as "template" in its entry, or "none" for a base model.';

// The day that chatFrame pins.
const PINNED_DAY = new Date("2024-07-26");
const DAY_MS = 86_400_000;

function spellingsOf(date: Date): string[] {
  const iso = date.toISOString().slice(0, 10);
  const year = date.getUTCFullYear();
  const months = (["short", "long"] as const).map((month) => date.toLocaleString("en-US", { month, timeZone: "UTC" }));
  const days = [iso.slice(8), date.getUTCDate()];
  return [
    iso,
    ...days.flatMap((day) => months.flatMap((month) => [`${day} ${month} ${year}`, `${month} ${day}, ${year}`])),
  ];
}

/** Some templates print the date, and the server's time zone may be a day from ours. */
function pinDate(text: string): string {
  const pinned = spellingsOf(PINNED_DAY);
  const recent = [-DAY_MS, 0, DAY_MS].flatMap((shift) => spellingsOf(new Date(Date.now() + shift)));
  const anyRecent = new RegExp(`\\b(?:${recent.join("|")})\\b`, "g");
  return text.replace(anyRecent, (found) => pinned[recent.indexOf(found) % pinned.length] ?? found);
}

/** A text that gives these tokens again. SentencePiece decodes a space after a control token that was never there. */
async function textOf(tokens: number[], tokenizer: ServerTokenizer): Promise<string | undefined> {
  const decoded = await tokenizer.decode(tokens);
  let tight = decoded;
  for (const spelling of new Set(controlLookalikesIn(decoded)))
    if (await tokenizer.isControl(spelling)) tight = tight.split(`${spelling} `).join(spelling);
  for (const text of [tight, decoded]) if (isDeepStrictEqual(await tokenizer.encode(text), tokens)) return text;
  return undefined;
}

const literal = (text: string) => `{{ "${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}" }}`;

/** A template for one user's turn, built from what a server that keeps its own to itself makes of one. */
export async function renderedTemplate(
  tokenizer: ServerTokenizer,
  tokenizeChat: (body: object) => Promise<number[]>,
  model: string,
): Promise<ChatTemplate | null> {
  async function render(chat_template_kwargs: object): Promise<string> {
    const messages = [{ role: "user", content: MESSAGE }];
    const tokens = await tokenizeChat({ messages, add_generation_prompt: true, chat_template_kwargs });
    const parts = (await textOf(tokens, tokenizer))?.split(MESSAGE);
    if (parts?.length !== 2) throw new DocotError(`The chat format of ${model} cannot be read off its server.`, REMEDY);
    return parts.map((part) => literal(pinDate(part))).join("{{ messages[0].content }}");
  }

  try {
    const usual = await render({});
    const [thinking, direct] = [await render({ enable_thinking: true }), await render({ enable_thinking: false })];
    const source =
      thinking === usual && direct === usual
        ? usual
        : `{% if enable_thinking is not defined %}${usual}{% elif enable_thinking %}${thinking}{% else %}${direct}{% endif %}`;
    return { source, bos: "", eos: "" };
  } catch (error) {
    if (error instanceof Fault && NO_TEMPLATE.test(error.message)) return null;
    if (!isFault(error, "refused")) throw error;
    throw new DocotError(`The server does not show the chat format of ${model}: ${error.message}.`, REMEDY);
  }
}
