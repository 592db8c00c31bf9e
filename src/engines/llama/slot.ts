import type { Tokens } from "../local/messages.js";
import type { Generation } from "../local/reply-end.js";
import type { Draft } from "./drafts.js";

/** The model, as numbered sequences that each have their own cache. */
export interface Sequences {
  readonly count: number;
  /** Drops all but the first `length` positions. */
  rewind(slot: number, length: number): Promise<void>;
  prefill(slot: number, tokens: number[]): Promise<void>;
  /** One forward pass, with as many tokens for each slot. Gives the token that follows each of them. */
  decode(lanes: { slot: number; tokens: number[] }[]): Promise<number[][]>;
  save(slot: number, file: string): Promise<void>;
  load(slot: number, file: string): Promise<void>;
  isEnd(token: number): boolean;
  text(reply: number[], prompt: readonly number[]): string;
}

/** What one of those sequences holds. */
export class Slot {
  /** The tokens at its start whose positions a prompt may reuse. */
  prefilled: Tokens = [];
  generation?: Generation & { draft?: Draft };

  get busy(): boolean {
    return this.generation !== undefined;
  }

  /** The positions that count. Any after them are padding or wrong guesses. */
  get length(): number {
    const { generation, prefilled } = this;
    return generation ? generation.job.tokens.length + generation.reply.length - 1 : prefilled.length;
  }
}
