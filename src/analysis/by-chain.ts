import type { Chain } from "../design/trial.js";

/** One value for each item and sample. It lists them sample by sample, in the order that they were added. */
export class ByChain<T extends Chain> {
  readonly #samples = new Map<number, Map<string, T>>();

  constructor(values: Iterable<T> = []) {
    for (const value of values) this.add(value);
  }

  add(value: T): void {
    const { item, sample = 0 } = value;
    this.#samples.set(sample, (this.#samples.get(sample) ?? new Map()).set(item, value));
  }

  get({ item, sample = 0 }: Chain): T | undefined {
    return this.#samples.get(sample)?.get(item);
  }

  get size(): number {
    let size = 0;
    for (const items of this.#samples.values()) size += items.size;
    return size;
  }

  values(): T[] {
    return [...this.#samples.values()].flatMap((items) => [...items.values()]);
  }
}
