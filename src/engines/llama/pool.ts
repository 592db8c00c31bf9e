import { once } from "node:events";
import { pathToFileURL } from "node:url";
import { MessageChannel } from "node:worker_threads";
import { Piscina } from "piscina";
import { DocotError, messageOf } from "../../errors.js";
import { packageFile } from "../../installation.js";
import { Dispatcher } from "./dispatcher.js";
import type { FromWorker, ToWorker, WorkerConfig } from "./worker.js";

export interface Pool {
  dispatcher: Dispatcher;
  gpuLayers: number;
  close(): Promise<void>;
}

/** Starts one thread for each config, with the model loaded. */
export async function startPool(configs: WorkerConfig[], onCopyFailure: (reason: string) => void): Promise<Pool> {
  const threads = new Piscina({
    filename: pathToFileURL(packageFile("dist/engines/llama/worker.js")).href,
    minThreads: configs.length,
    maxThreads: configs.length,
    atomics: "disabled",
    // Flags of the host program, such as --input-type, need not suit a worker.
    execArgv: [],
  });
  const dispatcher = new Dispatcher(onCopyFailure);
  const workers: { send(message: ToWorker): void; ended: Promise<unknown> }[] = [];
  let gpuLayers = 0;

  async function shutDown(): Promise<void> {
    dispatcher.abandon(new Error("The engine is closed."));
    // Ending a thread during a native call aborts the process, so each worker is left to stop by itself.
    for (const worker of workers) worker.send({ type: "stop" });
    await Promise.all(workers.map((worker) => worker.ended));
    await threads.destroy();
  }

  try {
    // One at a time, because llama.cpp's backend and logger belong to the whole process.
    for (const config of configs) {
      const { port1: port, port2 } = new MessageChannel();
      const task = threads.run({ config, port: port2 }, { transferList: [port2] });
      const send = (message: ToWorker) => port.postMessage(message);
      const ended = task
        .catch((error) =>
          dispatcher.abandon(
            new DocotError(`A worker stopped: ${messageOf(error)}.`, "Run the same command again to resume."),
          ),
        )
        .finally(() => port.close());
      workers.push({ send, ended });

      const [ready] = (await Promise.race([once(port, "message"), task])) as [FromWorker & { type: "ready" }];
      gpuLayers = ready.gpuLayers;
      port.on("message", dispatcher.addWorker(config.batcher.mostBusy, send));
    }
  } catch (error) {
    await shutDown();
    throw new DocotError(
      `Cannot start ${configs[0]?.modelPath}: ${messageOf(error).replace(/\.$/, "")}.`,
      "If memory is short, lower --workers, --sequences or --context.",
    );
  }

  let closing: Promise<void> | undefined;
  return { dispatcher, gpuLayers, close: () => (closing ??= shutDown()) };
}
