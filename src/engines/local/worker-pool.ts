import { once } from "node:events";
import { pathToFileURL } from "node:url";
import { MessageChannel } from "node:worker_threads";
import { Piscina } from "piscina";
import { DocotError, messageOf } from "../../errors.js";
import { packageFile } from "../../installation.js";
import type { Dispatcher } from "./dispatcher.js";
import type { ToWorker } from "./messages.js";

/** Threads that each keep a model loaded, and take their jobs from one dispatcher. */
export class WorkerPool<Config, Ready> {
  readonly #threads: Piscina;
  readonly #dispatcher: Dispatcher;
  readonly #workers: { send(message: ToWorker): void; ended: Promise<unknown> }[] = [];
  #closing?: Promise<void>;

  /** `script` is the worker's path in the package. */
  constructor(script: string, count: number, dispatcher: Dispatcher) {
    this.#dispatcher = dispatcher;
    this.#threads = new Piscina({
      filename: pathToFileURL(packageFile(script)).href,
      minThreads: count,
      maxThreads: count,
      atomics: "disabled",
      // Flags of the host program, such as --input-type, need not suit a worker.
      execArgv: [],
    });
  }

  /** Gives what the worker says once its model is loaded. */
  async start(config: Config, sequencesOf: (ready: Ready) => number): Promise<Ready> {
    const { port1: port, port2 } = new MessageChannel();
    const task = this.#threads.run({ config, port: port2 }, { transferList: [port2] });
    const send = (message: ToWorker) => port.postMessage(message);
    const stopped = (error: unknown) =>
      new DocotError(`A worker stopped: ${messageOf(error)}.`, "Run the same command again to resume.");
    const ended = task.catch((error) => this.#dispatcher.abandon(stopped(error))).finally(() => port.close());
    this.#workers.push({ send, ended });

    const [ready] = (await Promise.race([once(port, "message"), task])) as [Ready];
    port.on("message", this.#dispatcher.addWorker(sequencesOf(ready), send).receive);
    return ready;
  }

  close(): Promise<void> {
    this.#closing ??= this.#shutDown();
    return this.#closing;
  }

  async #shutDown(): Promise<void> {
    this.#dispatcher.abandon(new Error("The engine is closed."));
    // Ending a thread during a native call aborts the process, so each worker is left to stop by itself.
    for (const worker of this.#workers) worker.send({ type: "stop" });
    await Promise.all(this.#workers.map((worker) => worker.ended));
    await this.#threads.destroy();
  }
}
