import { DocotError, messageOf } from "../../errors.js";
import { Dispatcher } from "../local/dispatcher.js";
import { WorkerPool } from "../local/worker-pool.js";
import type { FromWorker, WorkerConfig } from "./worker.js";

/** Starts one thread for each config, with the model loaded. */
export async function startPool(configs: WorkerConfig[], onCopyFailure: (reason: string) => void) {
  const dispatcher = new Dispatcher(onCopyFailure);
  const pool = new WorkerPool<WorkerConfig, FromWorker & { type: "ready" }>(
    "dist/engines/llama/worker.js",
    configs.length,
    dispatcher,
  );
  let gpuLayers = 0;
  try {
    // One at a time, because llama.cpp's backend and logger belong to the whole process.
    for (const config of configs) ({ gpuLayers } = await pool.start(config, () => config.batcher.mostBusy));
  } catch (error) {
    await pool.close();
    throw new DocotError(
      `Cannot start ${configs[0]?.modelPath}: ${messageOf(error).replace(/\.$/, "")}.`,
      "If memory is short, lower --workers, --sequences or --context.",
    );
  }
  return { dispatcher, gpuLayers, close: () => pool.close() };
}
