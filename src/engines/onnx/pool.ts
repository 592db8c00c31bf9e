import { once } from "node:events";
import { pathToFileURL } from "node:url";
import { MessageChannel } from "node:worker_threads";
import { Piscina } from "piscina";
import { DocotError, messageOf } from "../../errors.js";
import { packageFile } from "../../installation.js";
import { Dispatcher } from "../llama/dispatcher.js";
import type { ToWorker } from "../llama/worker.js";
import type { Padding } from "./decode.js";
import type { Ready, WorkerConfig } from "./worker.js";

export interface Pool extends Ready {
  dispatcher: Dispatcher;
  close(): Promise<void>;
}

/** Starts `count` threads, each with the model loaded. */
export async function startPool(config: WorkerConfig, count: number): Promise<Pool> {
  // ONNX Runtime reads the process's environment as it loads, and a worker can change only its own copy.
  process.env.ORT_DISABLE_TELEMETRY = "1";
  const threads = new Piscina({
    filename: pathToFileURL(packageFile("dist/engines/onnx/worker.js")).href,
    minThreads: count,
    maxThreads: count,
    atomics: "disabled",
    // Flags of the host program, such as --input-type, need not suit a worker.
    execArgv: [],
  });
  // No state passes through a file here, so no copy can fail.
  const dispatcher = new Dispatcher(() => {});
  const workers: { send(message: ToWorker): void; ended: Promise<unknown> }[] = [];

  async function startWorker(padding?: Padding): Promise<Ready> {
    const { port1: port, port2 } = new MessageChannel();
    const task = threads.run({ config: { ...config, padding }, port: port2 }, { transferList: [port2] });
    const send = (message: ToWorker) => port.postMessage(message);
    const ended = task
      .catch((error) =>
        dispatcher.abandon(
          new DocotError(`A worker stopped: ${messageOf(error)}.`, "Run the same command again to resume."),
        ),
      )
      .finally(() => port.close());
    workers.push({ send, ended });

    const [ready] = (await Promise.race([once(port, "message"), task])) as [Ready];
    port.on("message", dispatcher.addWorker(ready.sequences, send));
    return ready;
  }

  async function shutDown(): Promise<void> {
    dispatcher.abandon(new Error("The engine is closed."));
    // Ending a thread during a native call aborts the process, so each worker is left to stop by itself.
    for (const worker of workers) worker.send({ type: "stop" });
    await Promise.all(workers.map((worker) => worker.ended));
    await threads.destroy();
  }

  try {
    const ready = await startWorker();
    await Promise.all(Array.from({ length: count - 1 }, () => startWorker(ready.padding)));
    let closing: Promise<void> | undefined;
    return { ...ready, dispatcher, close: () => (closing ??= shutDown()) };
  } catch (error) {
    await shutDown();
    throw new DocotError(
      `Cannot start ${config.model.source}: ${messageOf(error).replace(/\.$/, "")}.`,
      "Use a whole text-generation-with-past export of an attention-only model. If memory is short, lower --workers.",
    );
  }
}
