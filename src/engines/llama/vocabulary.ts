import type { LlamaModel, Token } from "node-llama-cpp";
import { THINK_TAGS } from "../../answers/thinking.js";
import { type ChatTemplate, type Prompt, promptText } from "../engine.js";
import { controlPattern } from "../local/control-pattern.js";
import { openRuntime } from "./runtime.js";

/** A model's tokenizer and chat template. */
export class Vocabulary {
  readonly #model: LlamaModel;
  readonly #controlTokens = new Map<string, number>();
  readonly #controlPattern: RegExp;

  constructor(model: LlamaModel) {
    this.#model = model;
    for (const token of model.iterateAllTokens()) {
      const { control, unknown } = model.getTokenAttributes(token);
      const text = control || unknown ? model.detokenize([token], true) : "";
      // The think tags are written into a prefill on purpose, and some vocabularies count them as control tokens.
      if (text && !THINK_TAGS.includes(text)) this.#controlTokens.set(text, token);
    }
    this.#controlPattern = new RegExp(`(${controlPattern(this.#controlTokens.keys())})`);
  }

  get template(): ChatTemplate | null {
    const source = this.#model.fileInfo.metadata.tokenizer?.chat_template;
    const { bosString, eosString } = this.#model.tokens;
    return source ? { source, bos: bosString ?? "", eos: eosString ?? "" } : null;
  }

  isEnd(token: number): boolean {
    return this.#model.isEogToken(token as Token);
  }

  /** The whole prompt's tokens. A BOS is added if the vocabulary asks for one and the template gave none. */
  tokenize(prompt: Prompt): number[] {
    const spellsControlToken = this.#controlPattern.test(prompt.message) || this.#controlPattern.test(prompt.prefill);
    const tokens = spellsControlToken
      ? this.#tokenizeAroundText(prompt)
      : this.#model.tokenize(promptText(prompt), true);
    const { bos, shouldPrependBosToken } = this.#model.tokens;
    return shouldPrependBosToken && bos !== null && tokens[0] !== bos ? [bos, ...tokens] : tokens;
  }

  /** Splits only at the template's own control tokens, so each run of text between them is still tokenised whole. */
  #tokenizeAroundText({ before, message, after, prefill }: Prompt): number[] {
    const opening = before.split(this.#controlPattern);
    const closing = after.split(this.#controlPattern);
    const pieces = [...opening.slice(0, -1), `${opening.at(-1)}${message}${closing[0]}`, ...closing.slice(1)];
    pieces[pieces.length - 1] += prefill;
    return pieces.flatMap((piece, index) =>
      index % 2 === 1 ? [this.#controlTokens.get(piece) as number] : this.#model.tokenize(piece, false),
    );
  }
}

/** Opens a GGUF's vocabulary, without its weights, for as long as `use` runs. */
export async function withVocabulary<T>(modelPath: string, use: (vocabulary: Vocabulary) => T): Promise<T> {
  const { llama, loadModel } = await openRuntime("cpu");
  try {
    return await use(new Vocabulary(await loadModel({ modelPath, vocabOnly: true })));
  } finally {
    await llama.dispose();
  }
}
