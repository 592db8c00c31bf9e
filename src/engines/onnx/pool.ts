import { DocotError, messageOf } from "../../errors.js";
import { Dispatcher } from "../local/dispatcher.js";
import { WorkerPool } from "../local/worker-pool.js";
import type { Padding } from "./decode.js";
import type { Ready, WorkerConfig } from "./worker.js";

/** Starts `count` threads, each with the model loaded. */
export async function startPool(config: WorkerConfig, count: number) {
  // ONNX Runtime reads the process's environment as it loads, and a worker can change only its own copy.
  process.env.ORT_DISABLE_TELEMETRY = "1";
  // No state passes through a file here, so no copy can fail.
  const dispatcher = new Dispatcher(() => {});
  const pool = new WorkerPool<WorkerConfig, Ready>("dist/engines/onnx/worker.js", count, dispatcher);
  const start = (padding?: Padding) => pool.start({ ...config, padding }, ({ sequences }) => sequences);
  try {
    const ready = await start();
    await Promise.all(Array.from({ length: count - 1 }, () => start(ready.padding)));
    return { ...ready, dispatcher, close: () => pool.close() };
  } catch (error) {
    await pool.close();
    throw new DocotError(
      `Cannot start ${config.model.source}: ${messageOf(error).replace(/\.$/, "")}.`,
      "Use a whole text-generation-with-past export of an attention-only model. If memory is short, lower --workers.",
    );
  }
}
