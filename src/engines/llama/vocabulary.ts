import { DocotError, messageOf } from "../../base/errors.js";
import { aroundEndMark, THINK_TAGS } from "../../base/thinking.js";
import {
  addsTurnSpace,
  controlPattern,
  goesWithoutBos,
  hasTurnSpace,
  SPACE_PROBES,
  withoutTurnSpace,
} from "../control-tokens.js";
import { type ChatTemplate, type Prompt, promptText } from "../engine.js";
import { INSTALL_BINARIES } from "./binding/binaries.js";
import { type Library, openLibrary, type Pointer } from "./binding/library.js";
import { loadModel, withLog } from "./binding/load.js";

const UNKNOWN_OR_CONTROL = 1 | 8;
const NO_TOKEN = -1;

/** A model's tokenizer and chat template. */
export class Vocabulary {
  readonly size: number;
  readonly #library: Library;
  readonly #model: Pointer;
  readonly #vocab: Pointer;
  readonly #pieces = new Map<number, Buffer>();
  #tokenizePrompt?: (prompt: Prompt) => number[];

  constructor(library: Library, model: Pointer) {
    this.#library = library;
    this.#model = model;
    this.#vocab = library.llama_model_get_vocab(model);
    this.size = library.llama_vocab_n_tokens(this.#vocab);
  }

  get template(): ChatTemplate | null {
    return this.templateWith({});
  }

  /** An adapter may bring a chat template and an end token of its own. */
  templateWith(own: { templateSource?: string; endToken?: number }): ChatTemplate | null {
    const { llama_model_chat_template, llama_vocab_bos, llama_vocab_eos, llama_vocab_get_text } = this.#library;
    const source = own.templateSource ?? llama_model_chat_template(this.#model, null);
    const spell = (token: number) => (token === NO_TOKEN ? "" : (llama_vocab_get_text(this.#vocab, token) ?? ""));
    return source
      ? { source, bos: spell(llama_vocab_bos(this.#vocab)), eos: spell(own.endToken ?? llama_vocab_eos(this.#vocab)) }
      : null;
  }

  tokenize(prompt: Prompt): number[] {
    this.#tokenizePrompt ??= promptTokenizer(this.#facts(), (text, control) => this.tokenizeText(text, control));
    return this.#tokenizePrompt(prompt);
  }

  /** With `control`, a control token's spelling becomes that token. No BOS is added. */
  tokenizeText(text: string, control: boolean): number[] {
    const bytes = Buffer.from(text);
    // Given too little room, the library says how much it needs.
    for (let room = bytes.length + 2; ; ) {
      const tokens = new Int32Array(room);
      const count = this.#library.llama_tokenize(this.#vocab, bytes, bytes.length, tokens, room, false, control);
      if (count >= 0) return Array.from(tokens.subarray(0, count));
      room = -count;
    }
  }

  /** The bytes that a token stands for. They may be part of a character. */
  piece(token: number): Buffer {
    let piece = this.#pieces.get(token);
    if (!piece) {
      const write = (to: Buffer) => this.#library.llama_token_to_piece(this.#vocab, token, to, to.length, 0, true);
      piece = Buffer.alloc(Math.abs(write(Buffer.alloc(1))));
      if (piece.length > 0) write(piece);
      this.#pieces.set(token, piece);
    }
    return piece;
  }

  /** Not every end-of-turn token: gpt-oss's only closes its analysis channel. */
  isEnd(token: number): boolean {
    return this.#library.llama_vocab_is_eog(this.#vocab, token);
  }

  #facts(): TokenFacts {
    const { llama_vocab_get_attr, llama_vocab_bos, llama_vocab_get_add_bos } = this.#library;
    const controlTokens = new Map<string, number>();
    for (let token = 0; token < this.size; token++) {
      const text = llama_vocab_get_attr(this.#vocab, token) & UNKNOWN_OR_CONTROL ? this.piece(token).toString() : "";
      // The think tags are written into a prefill on purpose, and some vocabularies count them as control tokens.
      if (text && !THINK_TAGS.includes(text)) controlTokens.set(text, token);
    }
    const bos = llama_vocab_bos(this.#vocab);
    return { controlTokens, bos: llama_vocab_get_add_bos(this.#vocab) && bos !== NO_TOKEN ? bos : undefined };
  }
}

function attempt<T>(work: () => T, problem: string, remedy: string): T {
  try {
    return work();
  } catch (error) {
    throw new DocotError(`${problem}: ${messageOf(error)}.`, remedy);
  }
}

/** Reads a GGUF's vocabulary into this process, without its weights. It must not be used after `close`. */
export function openVocabulary(path: string): { vocabulary: Vocabulary; close(): void } {
  const library = attempt(() => openLibrary("cpu"), "Cannot load llama.cpp", INSTALL_BINARIES);
  const model = attempt(
    () => withLog(library, (log) => loadModel(library, path, { vocab_only: true, n_gpu_layers: 0 }, log)),
    `llama.cpp cannot load ${path}`,
    "Check that the file is a whole GGUF of a language model.",
  );
  return { vocabulary: new Vocabulary(library, model), close: () => library.llama_model_free(model) };
}

/** Opens a GGUF's vocabulary for as long as `use` runs. */
export async function withVocabulary<T>(path: string, use: (vocabulary: Vocabulary) => T): Promise<T> {
  const { vocabulary, close } = openVocabulary(path);
  try {
    return await use(vocabulary);
  } finally {
    close();
  }
}

export interface TokenFacts {
  controlTokens: Map<string, number>;
  /** Set if the vocabulary asks for one. */
  bos?: number;
}

/** With `control`, a control token's spelling becomes that token. */
export type TokenizeText = (text: string, control: boolean) => number[];

/** Gives a whole prompt's tokens. A BOS is added if the vocabulary asks for one and the template gave none, but see `goesWithoutBos`. */
export function promptTokenizer({ controlTokens, bos }: TokenFacts, tokenize: TokenizeText) {
  const control = new RegExp(`(${controlPattern(controlTokens.keys())})`);

  /** Splits only at the template's own control tokens, so each run of text between them is still tokenised whole. */
  function aroundText({ before, message, after, prefill }: Prompt): number[] {
    const opening = before.split(control);
    const closing = after.split(control);
    const pieces = [...opening.slice(0, -1), `${opening.at(-1)}${message}${closing[0]}`, ...closing.slice(1)];
    const [reasoning, mark, rest] = aroundEndMark(prefill);
    const [markText = "", ...markPieces] = mark.split(control);
    pieces[pieces.length - 1] += reasoning + markText;
    pieces.push(...markPieces);
    pieces[pieces.length - 1] += rest;
    return pieces.flatMap((piece, index) =>
      index % 2 === 1 ? [controlTokens.get(piece) as number] : tokenize(piece, false),
    );
  }

  const bosText = [...controlTokens].find(([, token]) => token === bos)?.[0];
  const addsSpace = controlTokens.has("[/INST]") && addsTurnSpace(SPACE_PROBES.map((text) => tokenize(text, true)));
  return (asked: Prompt): number[] => {
    const prompt = addsSpace && hasTurnSpace(asked) ? withoutTurnSpace(asked) : asked;
    const spellsControlToken = control.test(prompt.message) || control.test(prompt.prefill);
    const tokens = spellsControlToken ? aroundText(prompt) : tokenize(promptText(prompt), true);
    return bos === undefined || tokens[0] === bos || goesWithoutBos(bosText, prompt) ? tokens : [bos, ...tokens];
  };
}
