interface Growing {
  /** Replies of one kind are expected to be about equally long. */
  kind: string;
  maxTokens: number;
}

// Each reply moves the estimate at least this far towards its own length, so that it follows a change of task.
const LEAST_WEIGHT = 1 / 32;

/** Guesses how many more cells a reply will need. A wrong guess costs only time. */
export class ReplyLengths {
  readonly #kinds = new Map<string, { mean: number; count: number }>();

  record({ kind }: Growing, length: number): void {
    const { mean, count } = this.#kinds.get(kind) ?? { mean: 0, count: 0 };
    this.#kinds.set(kind, { mean: mean + (length - mean) * Math.max(LEAST_WEIGHT, 1 / (count + 1)), count: count + 1 });
  }

  toCome({ kind, maxTokens }: Growing, soFar: number): number {
    const expected = Math.max(soFar, this.#kinds.get(kind)?.mean ?? maxTokens / 4);
    return Math.min(maxTokens - soFar, Math.ceil(Math.max(expected - soFar, expected / 4)));
  }
}
