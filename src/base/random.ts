import { createHash } from "node:crypto";
import { digest } from "./digest.js";

export interface Random {
  /** A whole number from 0 to `bound` - 1. */
  below(bound: number): number;
  pick<T>(choices: readonly T[]): T;
}

/** A stream that depends on its four arguments alone, so no choice depends on order, item count or model. */
export function randomFor(seed: number, task: string, item: string, purpose: string): Random {
  const key = JSON.stringify([seed, task, item, purpose]);
  let block = Buffer.alloc(0);
  let offset = 0;
  let blocks = 0;

  function below(bound: number): number {
    if (offset === block.length) {
      block = createHash("sha256").update(`${key}${blocks++}`).digest();
      offset = 0;
    }
    const fraction = block.readUInt32BE(offset) / 2 ** 32;
    offset += 4;
    return Math.floor(fraction * bound);
  }

  return { below, pick: <T>(choices: readonly T[]) => choices[below(choices.length)] as T };
}

/** An order that depends on each entry's key alone, so that a shorter list is the start of a longer one. */
export const orderedBy = <T>(entries: T[], keyOf: (entry: T) => unknown[]): T[] =>
  entries
    .map((entry) => ({ entry, rank: digest(JSON.stringify(keyOf(entry))) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1))
    .map(({ entry }) => entry);
