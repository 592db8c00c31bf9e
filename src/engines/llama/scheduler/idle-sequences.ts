import type { KvCache, Sequence } from "./kv-cache.js";

export interface Idle {
  group: string;
  /** How many of its first cells other groups share: the instruction and the demonstrations. */
  commonLength: number;
  /** How many jobs had finished when its own did, itself included. */
  finishedAs: number;
}

// One model, task and number of shots has five common prefixes: four roles, and the one that asks for no reasoning.
const MOST_COMMON_PREFIXES = 8;
// One that this many jobs in a row did not need belongs to an earlier task.
const STALE_AFTER_JOBS = 1024;

/** Sequences whose job is over. Their cells are kept for later prompts until the room is needed. */
export class IdleSequences {
  readonly #cache: KvCache;
  /** Oldest first. */
  readonly #idle = new Map<Sequence, Idle>();
  #finished = 0;

  constructor(cache: KvCache) {
    this.#cache = cache;
  }

  add(sequence: Sequence, idle: Omit<Idle, "finishedAs">): void {
    this.#finished++;
    if (sequence.cells.length > 0) this.#idle.set(sequence, { ...idle, finishedAs: this.#finished });
  }

  /** How many jobs have finished. */
  get finished(): number {
    return this.#finished;
  }

  entries(): Iterable<[Sequence, Idle]> {
    return this.#idle;
  }

  get(sequence: Sequence): Idle | undefined {
    return this.#idle.get(sequence);
  }

  /** Cuts a sequence to `length`, for a job to go on from there. */
  take(sequence: Sequence, length: number): void {
    this.#idle.delete(sequence);
    this.#cache.truncate(sequence, length);
  }

  /** Of those that are not `wanted`, keeps only one holder of each common prefix, and only that prefix. */
  sweep(wanted: (sequence: Sequence, idle: Idle) => boolean): void {
    const keepers: Sequence[] = [];
    for (const [sequence, idle] of this.#idle) {
      if (wanted(sequence, idle)) continue;
      this.#cache.truncate(sequence, idle.commonLength);
      const stale = this.#finished - idle.finishedAs > STALE_AFTER_JOBS;
      if (stale || sequence.cells.at(-1)?.holders !== 1) this.take(sequence, 0);
      else keepers.push(sequence);
    }
    const most = Math.min(MOST_COMMON_PREFIXES, Math.floor((2 * this.#cache.layout.ids) / 3));
    for (const sequence of keepers.slice(0, Math.max(0, keepers.length - most))) this.take(sequence, 0);
  }

  /** Says whether there was one. */
  dropOldest(except?: Sequence): boolean {
    const oldest = [...this.#idle.keys()].find((sequence) => sequence !== except);
    if (oldest) this.take(oldest, 0);
    return oldest !== undefined;
  }
}
