import { type Cell, PrefixTree } from "./prefix-tree.js";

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

/** Positions that the same sequences share. */
export interface Fragment {
  sequences: number[];
  start: number;
  end: number;
}

/** What must be done to llama.cpp's cache before a pass. */
export type CacheChange =
  | { kind: "share"; from: number; to: number; start?: number; length: number }
  | { kind: "truncate"; sequence: number; length: number }
  /** Frees the dropped cells and moves the others down, fragment by fragment in this order. */
  | { kind: "compact"; fragments: Fragment[] };

export interface CacheLayout {
  /** One cache for all sequences, or one for each. */
  shared: boolean;
  /**
   * A CPU sums a sequence's cells in the order in which they lie, so that must be the order of their positions. Dropped
   * cells then stay taken, and new ones go on top, until the cache is compacted.
   */
  keepsOrder: boolean;
  cells: number;
  /** How many sequences can hold cells. */
  ids: number;
  /**
   * A sliding window that sequences outgrow in a shared cache. llama.cpp overwrites a cell that has left the window if
   * one id alone holds it, though a later prompt may start there. So each sequence has a twin, `ids` above it, that holds
   * such cells too.
   */
  window?: number;
}

export interface Sequence {
  readonly id: number;
  cells: Cell[];
  /** How many of them are in llama.cpp's cache. */
  evaluated: number;
}

// A fragment passes through a buffer, which this keeps small.
const MOST_FRAGMENT_CELLS = 128;

/** The books of llama.cpp's KV cache. It touches no model, and lists the changes that keep the real one in step. */
export class KvCache {
  readonly layout: CacheLayout;
  readonly tree = new PrefixTree();
  readonly sequences: Sequence[];
  readonly #changes: CacheChange[] = [];
  /** For each sequence, how many of its cells its twin holds. */
  readonly #twinned: number[];
  #top = 0;

  constructor(layout: CacheLayout) {
    this.layout = layout;
    this.sequences = Array.from({ length: layout.ids }, (_, id) => ({ id, cells: [], evaluated: 0 }));
    this.#twinned = this.sequences.map(() => 0);
  }

  /** The cells that a pass can write to. */
  get freeCells(): number {
    const { shared, keepsOrder, cells } = this.layout;
    return shared ? cells - (keepsOrder ? this.#top : this.tree.evaluatedSize) : Infinity;
  }

  holdersOf(cell: Cell, position: number): Sequence[] {
    return this.sequences.filter(({ cells }) => cells[position] === cell);
  }

  share(from: Sequence, to: Sequence, length: number): void {
    to.cells = this.tree.share(from.cells.slice(0, length));
    to.evaluated = length;
    this.#changes.push({ kind: "share", from: from.id, to: to.id, length });
    this.#updateTwin(to);
  }

  truncate(sequence: Sequence, length: number): void {
    this.tree.truncate(sequence.cells, length);
    if (sequence.evaluated <= length) return;
    sequence.evaluated = length;
    this.#changes.push({ kind: "truncate", sequence: sequence.id, length });
    this.#updateTwin(sequence);
  }

  /** Books a sequence's part of a pass: `count` of its own tokens, then padding up to `rows`. */
  write(sequence: Sequence, count: number, rows: number): void {
    this.tree.markEvaluated(sequence.cells.slice(sequence.evaluated, sequence.evaluated + count));
    sequence.evaluated += count;
    this.#top += rows;
    if (rows > count) this.#changes.push({ kind: "truncate", sequence: sequence.id, length: sequence.evaluated });
    this.#updateTwin(sequence);
  }

  /** Copying scans the whole cache, so it is done once a window. That is in time for chunked attention too. */
  #updateTwin({ id, evaluated: length }: Sequence): void {
    const { window, ids } = this.layout;
    const start = this.#twinned[id] as number;
    if (!window) return;
    if (length < start) this.#changes.push({ kind: "truncate", sequence: id + ids, length });
    else if (Math.floor(length / window) > Math.floor(start / window))
      this.#changes.push({ kind: "share", from: id, to: id + ids, start, length });
    else return;
    this.#twinned[id] = length;
  }

  /** Each fragment takes the lowest free cells. Parents go before their children, so the order of positions holds. */
  compact(): void {
    const moved = new Set<Cell>();
    const fragments: Fragment[] = [];
    for (const { cells, evaluated } of this.sequences) {
      let fragment: Fragment | undefined;
      for (const [position, cell] of cells.slice(0, evaluated).entries()) {
        if (moved.has(cell)) continue;
        moved.add(cell);
        if (fragment?.sequences.length !== cell.holders || position - fragment.start === MOST_FRAGMENT_CELLS) {
          fragment = { sequences: this.holdersOf(cell, position).map(({ id }) => id), start: position, end: position };
          fragments.push(fragment);
        }
        fragment.end++;
      }
    }
    this.#top = this.tree.evaluatedSize;
    this.#changes.push({ kind: "compact", fragments });
  }

  takeChanges(): CacheChange[] {
    return this.#changes.splice(0);
  }
}
