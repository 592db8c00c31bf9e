import { type Forward, KeyValues } from "./key-values.js";

/**
 * Every prompt is evaluated in passes of this many tokens, counted from its start, and only whole passes are reused.
 * So a cached block is bit for bit what evaluating it again would give, whatever the export's kernels do.
 */
export const BLOCK = 32;

const blockKey = (tokens: readonly number[], block: number) => tokens.slice(0, (block + 1) * BLOCK).join();

export interface Prefilled {
  state: KeyValues;
  logits: Float32Array;
  reused: number;
}

/** Evaluates prompts, and keeps the blocks that were used last. */
export class Prefiller {
  readonly #forward: Forward;
  readonly #mostBlocks: number;
  /** By all the tokens up to a block's end, least recently used first. */
  readonly #blocks = new Map<string, KeyValues>();

  constructor(forward: Forward, cacheTokens: number) {
    this.#forward = forward;
    this.#mostBlocks = Math.floor(cacheTokens / BLOCK);
  }

  /** At most `reusable` tokens come from the cache. The last one never may, since its logits are not kept. */
  async prefill(tokens: readonly number[], reusable: number): Promise<Prefilled> {
    let state = KeyValues.join(this.#cached(tokens, reusable));
    const reused = state?.positions ?? 0;
    let logits: Float32Array | undefined;
    for (let start = reused; start < tokens.length; start += BLOCK) {
      const block = tokens.slice(start, start + BLOCK);
      const result = await this.#forward({
        tokens: [block],
        positions: [block.map((_, offset) => start + offset)],
        mask: [Array(start + block.length).fill(1)],
        past: state,
      });
      state = result.present;
      [logits] = result.logits;
    }
    if (!state || !logits) throw new Error("the prompt is empty");
    this.#keep(tokens, state);
    return { state, logits, reused };
  }

  #cached(tokens: readonly number[], reusable: number): KeyValues[] {
    const found: KeyValues[] = [];
    while ((found.length + 1) * BLOCK <= reusable) {
      const block = this.#blocks.get(blockKey(tokens, found.length));
      if (!block) break;
      found.push(block);
    }
    return found;
  }

  #keep(tokens: readonly number[], state: KeyValues): void {
    // Backwards, so that a block is dropped before those that it follows.
    for (let index = Math.min(Math.floor(tokens.length / BLOCK), this.#mostBlocks) - 1; index >= 0; index--) {
      const key = blockKey(tokens, index);
      const block = this.#blocks.get(key) ?? state.slice(index * BLOCK, BLOCK);
      this.#blocks.delete(key);
      this.#blocks.set(key, block);
    }
    for (const key of this.#blocks.keys()) {
      if (this.#blocks.size <= this.#mostBlocks) break;
      this.#blocks.delete(key);
    }
  }
}
