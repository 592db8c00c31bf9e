import type { RunOptions } from "../../base/events.js";
import { packageFile } from "../../base/installation.js";
import { Dispatcher } from "../local/dispatcher.js";
import type { Host } from "../local/host/host.js";
import { startFailure } from "../local/start-failure.js";
import { WorkerPool } from "../local/worker-pool.js";
import type { Padding } from "./decode.js";
import type { OnnxCalls, WorkerConfig } from "./worker.js";

/** Starts a host with this many workers, each with the model loaded. */
export async function startPool(config: WorkerConfig, workers: number, options: RunOptions) {
  // No state passes through a file here, so no copy can fail.
  const pool = new WorkerPool<OnnxCalls>(new Dispatcher(() => {}), options);

  /** The first worker finds the padding, and the others are told. */
  async function load(host: Host<OnnxCalls>, padding?: Padding) {
    const ready = await host.call(0, "start", config, padding);
    await Promise.all(Array.from({ length: workers - 1 }, (_, i) => host.call(i + 1, "start", config, ready.padding)));
    return ready;
  }

  try {
    const host = pool.launch({ script: packageFile("dist/engines/onnx/worker.js"), workers });
    const ready = await load(host);
    pool.employ(host, { workers, sequences: ready.sequences, reload: (next) => load(next, ready.padding) });
    return { ...ready, pool };
  } catch (error) {
    await pool.close();
    options.signal?.throwIfAborted();
    throw startFailure(
      error,
      `Cannot start ${config.model.source}`,
      "Use a whole text-generation-with-past export of an attention-only model. If memory is short, lower --workers.",
    );
  }
}
