import { createHash } from "node:crypto";

const HASH_WORDS = 2;
const FIRST_ROWS = 64;
const MOST_RECENT_KEYS = 64;

/** 96 bits in two numbers. Among a billion keys, the odds that any two share them are below 1 in 10^11. */
function hashOf(key: string): [number, number] {
  const bytes = createHash("sha256").update(key, "utf16le").digest();
  return [bytes.readUIntLE(0, 6), bytes.readUIntLE(6, 6)];
}

/** One key is mostly looked up several times in a row, in several maps. */
const recent = new Map<string, [number, number]>();

function hashOfKey(key: string): [number, number] {
  const hash = recent.get(key) ?? hashOf(key);
  if (recent.size === MOST_RECENT_KEYS) recent.clear();
  recent.set(key, hash);
  return hash;
}

/** A number that stands for a text, for telling whether two are the same. It is never 0. */
export const fingerprint = (text: string) => hashOf(text)[0] + 1;

/**
 * A map from text to a few numbers, for what is kept of every trial. It holds a key's hash and not the key, outside the
 * garbage collector's heap: about 40 bytes an entry, where a Map takes several hundred.
 */
export class CompactMap<Values extends number[]> {
  readonly #width: number;
  /** A row is a hash and its values. Rows are in the order in which their keys were first set. */
  #rows: Float64Array;
  /** An open-addressed table, at most half full, of row numbers plus 1. */
  #slots = new Uint32Array(2 * FIRST_ROWS);
  #size = 0;

  constructor(values: Values["length"]) {
    this.#width = HASH_WORDS + values;
    this.#rows = new Float64Array(FIRST_ROWS * this.#width);
  }

  get size(): number {
    return this.#size;
  }

  get(key: string): Values | undefined {
    const entry = this.#slots[this.#slotOf(...hashOfKey(key))];
    return entry ? this.at(entry - 1) : undefined;
  }

  at(row: number): Values {
    const values = [];
    for (let word = HASH_WORDS; word < this.#width; word++) values.push(this.#rows[row * this.#width + word]);
    return values as Values;
  }

  set(key: string, values: Values): void {
    if (2 * this.#size === this.#slots.length) this.#grow();
    const hash = hashOfKey(key);
    const slot = this.#slotOf(...hash);
    const entry = this.#slots[slot] || ++this.#size;
    this.#slots[slot] = entry;
    this.#rows.set([...hash, ...values], (entry - 1) * this.#width);
  }

  /** The slot that holds the hash, or else the free one where it belongs. */
  #slotOf(first: number, second: number): number {
    const mask = this.#slots.length - 1;
    for (let slot = first & mask; ; slot = (slot + 1) & mask) {
      const entry = this.#slots[slot];
      if (!entry) return slot;
      const start = (entry - 1) * this.#width;
      if (this.#rows[start] === first && this.#rows[start + 1] === second) return slot;
    }
  }

  #grow(): void {
    const rows = this.#rows;
    this.#rows = new Float64Array(2 * rows.length);
    this.#rows.set(rows);
    this.#slots = new Uint32Array(2 * this.#slots.length);
    for (let row = 0, start = 0; row < this.#size; row++, start += this.#width)
      this.#slots[this.#slotOf(rows[start] as number, rows[start + 1] as number)] = row + 1;
  }
}
