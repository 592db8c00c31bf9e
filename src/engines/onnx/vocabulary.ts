import { randomUUID } from "node:crypto";
import { Tokenizer } from "@huggingface/tokenizers";
import { DocotError, messageOf } from "../../base/errors.js";
import { aroundEndMark, THINK_TAGS } from "../../base/thinking.js";
import { controlPattern, goesWithoutBos } from "../control-tokens.js";
import { type ChatTemplate, type Prompt, promptText } from "../engine.js";
import { USE_REFERENCE_CONVERTER } from "../models/convert/refusal.js";
import {
  type OwnTokenizer,
  ownTokenizer,
  readTokenizerFiles,
  type TokenizerFiles,
} from "../models/convert/tokenizer/files.js";

// llama.cpp stops at these whatever a model's files say, since those often name only one.
const USUAL_END_TOKENS = ["<|endoftext|>", "<|end_of_text|>", "<|im_end|>", "<|eot_id|>", "<end_of_turn>"];

// Fine-tuning scripts often add chat markers without calling them special.
const isControl = ({ content, special }: { content: string; special: boolean }) =>
  (special || /^<[|｜].*[|｜]>$/.test(content)) && !THINK_TAGS.includes(content);

/** The converter's readers serve here too, but not their advice. */
function reading<T>(folder: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    const problem = messageOf(error).replace(USE_REFERENCE_CONVERTER, "").trim();
    throw new DocotError(`The tokenizer of ${folder} is unusable. ${problem}`, "Use an export with a BPE tokenizer.");
  }
}

/** Turns prompts into tokens, as the llama.cpp engine does. */
export class Vocabulary {
  readonly #files: TokenizerFiles;
  readonly #own: OwnTokenizer;
  readonly #controlPattern: RegExp;
  readonly #mark = `\0${randomUUID()}`;
  #marked?: OwnTokenizer;

  constructor(folder: string) {
    this.#files = reading(folder, () => readTokenizerFiles(folder));
    this.#own = reading(folder, () => ownTokenizer(this.#files));

    const controls = this.#files.tokenizer.added_tokens.filter(isControl).map(({ content }) => content);
    this.#controlPattern = new RegExp(controlPattern(controls), "g");
  }

  get template(): ChatTemplate | null {
    const { chatTemplate: source, settings } = this.#files;
    return source ? { source, bos: settings.bos_token ?? "", eos: settings.eos_token ?? "" } : null;
  }

  get endIds(): number[] {
    const { tokenizer, settings, generationEndIds } = this.#files;
    const named = [settings.eos_token, ...USUAL_END_TOKENS];
    const added = tokenizer.added_tokens.filter(({ content }) => named.includes(content));
    return [...generationEndIds, ...added.map(({ id }) => id)];
  }

  /** The whole prompt's tokens. A BOS is added if the tokenizer asks for one and the template gave none. */
  tokenize(prompt: Prompt): number[] {
    const spellsControlToken = [prompt.message, prompt.prefill].some((text) => text.search(this.#controlPattern) >= 0);
    const tokens = spellsControlToken ? this.#tokenizeMarked(prompt) : this.#own.encode(promptText(prompt));
    const { bos } = this.#own;
    const isLeftOut = goesWithoutBos(this.#files.settings.bos_token ?? undefined, prompt);
    return bos === undefined || tokens[0] === bos || isLeftOut ? tokens : [bos, ...tokens];
  }

  /** Renames the control tokens in the tokenizer and the template alike, so that their usual spelling is mere text. */
  #tokenizeMarked({ before, message, after, prefill }: Prompt): number[] {
    const { tokenizer } = this.#files;
    const added_tokens = tokenizer.added_tokens.map((token) =>
      isControl(token) ? { ...token, content: this.#mark + token.content } : token,
    );
    this.#marked ??= ownTokenizer({
      ...this.#files,
      tokenizer: { ...tokenizer, added_tokens, post_processor: null },
    });
    const marked = (text: string) => text.replace(this.#controlPattern, (control) => this.#mark + control);
    const [reasoning, mark, rest] = aroundEndMark(prefill);
    return this.#marked.encode(marked(before) + message + marked(after) + reasoning + marked(mark) + rest);
  }
}

/** Turns a reply's tokens into exactly what the model wrote. */
export function replyReader(folder: string): (reply: readonly number[]) => string {
  const { tokenizer, settings } = readTokenizerFiles(folder);
  const own = new Tokenizer(tokenizer, settings);
  const decode = (tokens: number[]) => own.decode(tokens, { clean_up_tokenization_spaces: false });
  // SentencePiece drops the first token's space, so the reply is decoded after another token.
  const lead = own.encode("a", { add_special_tokens: false }).ids;
  const leadLength = decode(lead).length;
  return (reply) => decode([...lead, ...reply]).slice(leadLength);
}
