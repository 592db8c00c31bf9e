import type { Engine } from "../engines/engine.js";
import type { Opener, Recorded } from "./models.js";

/** Holds one model at a time. It stays loaded after use, since the next may be an adapter for the same weights. */
export class ModelSlot {
  readonly #signal: AbortSignal | undefined;
  #engine?: Engine;

  /** The signal closes the model, which ends the requests under way. */
  constructor(signal: AbortSignal | undefined) {
    this.#signal = signal;
  }

  async use<T>(open: Opener, work: (engine: Engine) => Promise<T>, recorded?: Recorded): Promise<T> {
    const signal = this.#signal;
    signal?.throwIfAborted();
    const reused = this.#engine && open.reuse?.(this.#engine, recorded);
    if (!reused) await this.close();
    const engine = reused ?? (await open(recorded));
    this.#engine = engine;
    const stop = () => void engine.close().catch(() => {});
    signal?.addEventListener("abort", stop);
    try {
      signal?.throwIfAborted();
      return await work(engine);
    } finally {
      signal?.removeEventListener("abort", stop);
    }
  }

  async close(): Promise<void> {
    const engine = this.#engine;
    this.#engine = undefined;
    await engine?.close();
  }
}

/** Keeps a model loaded while `use` runs. */
export function withEngine<T>(
  open: Opener,
  signal: AbortSignal | undefined,
  use: (engine: Engine) => Promise<T>,
): Promise<T> {
  const slot = new ModelSlot(signal);
  return slot.use(open, use).finally(() => slot.close());
}

/** Works through a queue with as many entries under way as the engine can use. */
export async function keepBusy<T>(
  engine: Engine,
  entries: Iterable<T>,
  work: (entry: T) => Promise<void>,
): Promise<void> {
  const queue = [...entries].values();
  const runners = Array.from({ length: engine.capacity }, async () => {
    for (const entry of queue) await work(entry);
  });
  await Promise.all(runners);
}
