import { isDeepStrictEqual } from "node:util";
import { DocotError } from "../../base/errors.js";
import { aroundEndMark, THINK_TAGS } from "../../base/thinking.js";
import {
  addsTurnSpace,
  CONTROL_SHAPE,
  goesWithoutBos,
  hasTurnSpace,
  SPACE_PROBES,
  withoutTurnSpace,
} from "../control-tokens.js";
import { type Prompt, promptText } from "../engine.js";
import { Fault } from "./fault.js";
import type { ServerTokenizer } from "./profiles/profile.js";

/** Put before a piece and dropped again, it takes the space that SentencePiece adds, and merges with no mark. */
const ANCHOR = "0";

const startsWith = (tokens: number[], start: number[]) => start.every((token, index) => tokens[index] === token);

/** Tokenises prompts through a server, to the tokens that the local engine gives. */
export class ServerVocabulary {
  /** The BOS as text, if the vocabulary asks for one. */
  readonly bos: string | undefined;
  readonly #tokenizer: ServerTokenizer;
  readonly #opening: number[];
  readonly #anchor: number[];
  readonly #isControl = new Map<string, boolean>();
  #addsTurnSpace?: boolean;

  private constructor(tokenizer: ServerTokenizer, anchor: number[], opening: number[], bos: string | undefined) {
    this.bos = bos;
    this.#tokenizer = tokenizer;
    this.#opening = opening;
    this.#anchor = anchor;
  }

  static async open(tokenizer: ServerTokenizer): Promise<ServerVocabulary> {
    const anchor = await tokenizer.encode(ANCHOR);
    const wrapped = await tokenizer.encode(ANCHOR, true);
    const opening = wrapped.slice(0, Math.max(0, wrapped.indexOf(anchor[0] as number)));
    const bos = opening.length > 0 ? await tokenizer.decode(opening) : undefined;
    if (bos !== undefined && !(bos && isDeepStrictEqual(await tokenizer.encode(bos), opening)))
      throw new DocotError(
        "The server's tokenizer does not read control tokens from text, so it cannot be given a chat format.",
        "Start vLLM with --tokenizer-mode hf.",
      );
    return new ServerVocabulary(tokenizer, anchor, opening, bos);
  }

  async tokenize(asked: Prompt): Promise<number[]> {
    const prompt = await this.#withOneTurnSpace(asked);
    const { before, message, after, prefill } = prompt;
    const text = promptText(prompt);
    const [reasoning, mark, rest] = aroundEndMark(prefill);
    const unmarked = reasoning + " ".repeat(mark.length) + rest;
    const cuts = [
      ...(await this.#cutsIn(message, before.length, [])),
      ...(await this.#cutsIn(unmarked, before.length + message.length + after.length, THINK_TAGS)),
    ];
    const pieces = [await this.#tokenizer.encode(text.slice(0, cuts[0]))];
    for (const [index, cut] of cuts.entries()) pieces.push(await this.#encodeRest(text.slice(cut, cuts[index + 1])));
    const tokens = pieces.flat();
    return startsWith(tokens, this.#opening) || goesWithoutBos(this.bos, prompt)
      ? tokens
      : [...this.#opening, ...tokens];
  }

  async #withOneTurnSpace(prompt: Prompt): Promise<Prompt> {
    if (!hasTurnSpace(prompt)) return prompt;
    this.#addsTurnSpace ??= addsTurnSpace(await Promise.all(SPACE_PROBES.map((text) => this.#tokenizer.encode(text))));
    return this.#addsTurnSpace ? withoutTurnSpace(prompt) : prompt;
  }

  /** A control token stays text if it is cut in two. Tokenizers cut between a word and its closing marks anyway. */
  async #cutsIn(text: string, offset: number, realTokens: string[]): Promise<number[]> {
    const cuts = [];
    for (const { 0: spelling, index } of text.matchAll(CONTROL_SHAPE)) {
      if (realTokens.includes(spelling)) continue;
      if (!this.#isControl.has(spelling)) this.#isControl.set(spelling, await this.#tokenizer.isControl(spelling));
      if (this.#isControl.get(spelling)) cuts.push(offset + index + spelling.search(/[^\p{L}\p{N}]+$/u));
    }
    return cuts;
  }

  async #encodeRest(piece: string): Promise<number[]> {
    const tokens = await this.#tokenizer.encode(ANCHOR + piece);
    if (!startsWith(tokens, this.#anchor))
      throw new Fault("refused", "the prompt spells a control token that this tokenizer cannot keep as text");
    return tokens.slice(this.#anchor.length);
  }
}
