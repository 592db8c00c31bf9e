import type { LlamaModel, Token } from "node-llama-cpp";
import { THINK_TAGS } from "../../tasks/answers/thinking.js";
import type { ChatTemplate, Prompt } from "../engine.js";
import { promptTokenizer, type TokenFacts } from "./prompt-tokens.js";
import { openRuntime } from "./runtime.js";

function tokenFacts(model: LlamaModel): TokenFacts {
  const controlTokens = new Map<string, number>();
  for (const token of model.iterateAllTokens()) {
    const { control, unknown } = model.getTokenAttributes(token);
    const text = control || unknown ? model.detokenize([token], true) : "";
    // The think tags are written into a prefill on purpose, and some vocabularies count them as control tokens.
    if (text && !THINK_TAGS.includes(text)) controlTokens.set(text, token);
  }
  const { bos, shouldPrependBosToken } = model.tokens;
  return { controlTokens, bos: shouldPrependBosToken && bos !== null ? bos : undefined };
}

/** A model's tokenizer and chat template. */
export class Vocabulary {
  readonly facts: TokenFacts;
  readonly tokenize: (prompt: Prompt) => number[];
  readonly #model: LlamaModel;

  constructor(model: LlamaModel) {
    this.#model = model;
    this.facts = tokenFacts(model);
    this.tokenize = promptTokenizer(this.facts, (text, control) => model.tokenize(text, control));
  }

  get template(): ChatTemplate | null {
    const source = this.#model.fileInfo.metadata.tokenizer?.chat_template;
    const { bosString, eosString } = this.#model.tokens;
    return source ? { source, bos: bosString ?? "", eos: eosString ?? "" } : null;
  }

  isEnd(token: number): boolean {
    return this.#model.isEogToken(token as Token);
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
