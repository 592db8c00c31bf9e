import type { RunOptions } from "../../base/events.js";
import { packageFile } from "../../base/installation.js";
import type { ModelProcess } from "../local/process/model-process.js";
import { startFailure } from "../local/start-failure.js";
import { Supervisor } from "../local/supervisor.js";
import type { Padding } from "./decode.js";
import type { OnnxTasks, WorkerConfig } from "./worker.js";

/** Starts a process with this many workers, each with the model loaded. */
export async function startPool(config: WorkerConfig, count: number, options: RunOptions) {
  const supervisor = new Supervisor<OnnxTasks>(options);

  /** The first worker finds the padding, and the others are told. */
  async function load(process: ModelProcess<OnnxTasks>, padding?: Padding) {
    const first = await process.startWorker({ ...config, padding });
    const others = Array.from({ length: count - 1 }, () => process.startWorker({ ...config, ...first.ready }));
    return { ...first.ready, workers: [first, ...(await Promise.all(others))] };
  }

  try {
    const process = supervisor.launch({ script: packageFile("dist/engines/onnx/worker.js") });
    const { workers, ...ready } = await load(process);
    const restart = async (next: typeof process) => (await load(next, ready.padding)).workers;
    supervisor.employ(process, workers, { sequences: ready.sequences, restart });
    return { ...ready, supervisor };
  } catch (error) {
    await supervisor.close();
    options.signal?.throwIfAborted();
    throw startFailure(
      error,
      `Cannot start ${config.model.source}`,
      "Use a whole text-generation-with-past export of an attention-only model. If memory is short, lower --workers.",
    );
  }
}
