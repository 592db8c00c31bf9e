import type { Engine } from "../engines/engine.js";

/** Keeps a model loaded while `use` runs. The signal closes it, which ends the requests under way. */
export async function withEngine<T>(
  open: () => Promise<Engine>,
  signal: AbortSignal | undefined,
  use: (engine: Engine) => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  const engine = await open();
  const stop = () => void engine.close().catch(() => {});
  signal?.addEventListener("abort", stop);
  try {
    signal?.throwIfAborted();
    return await use(engine);
  } finally {
    signal?.removeEventListener("abort", stop);
    await engine.close();
  }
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
