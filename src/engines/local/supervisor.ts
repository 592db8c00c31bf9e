import { DocotError, messageOf } from "../../base/errors.js";
import type { RunOptions } from "../../base/events.js";
import { Dispatcher } from "./dispatcher.js";
import type { Tasks } from "./messages.js";
import { processMemory, totalMemory } from "./process/memory.js";
import { ModelProcess, type ProcessSpec, type Worker } from "./process/model-process.js";

export interface RestartPolicy<T extends Tasks> {
  /** Of each worker. */
  sequences: number;
  /** Brings a new process to where the first one was: every worker ready for jobs, with the same numerics. */
  restart(process: ModelProcess<T>): Promise<Worker[]>;
}

const MOST_RESTARTS = 3;
// A process that has finished this many jobs does not count as one that keeps dying.
const HEALTHY_JOBS = 20;

/** The processes of one engine. Their workers take jobs from one dispatcher, and a process that dies is replaced. */
export class Supervisor<T extends Tasks> {
  readonly dispatcher = new Dispatcher();
  readonly #processes = new Set<ModelProcess<T>>();
  readonly #options: RunOptions;
  readonly #onAbort = () => void this.close();
  #peakBytes = 0;
  #closing?: Promise<void>;

  /** The signal closes it, even while it is loading. */
  constructor(options: RunOptions) {
    this.#options = options;
    options.signal?.throwIfAborted();
    options.signal?.addEventListener("abort", this.#onAbort);
  }

  launch(spec: ProcessSpec): ModelProcess<T> {
    if (this.#closing) throw new Error("The engine is closed.");
    const process = new ModelProcess<T>(spec);
    this.#processes.add(process);
    void process.ended.then(() => this.#processes.delete(process));
    return process;
  }

  /** Feeds a process's workers, and those of its successors. */
  supervise(process: ModelProcess<T>, workers: Worker[], policy: RestartPolicy<T>): void {
    this.#keepAlive(process, workers, policy).catch((error) => this.dispatcher.abandon(error));
  }

  /** The peak so far, over this process and its children. */
  async ramBytes(): Promise<number> {
    const answers = await Promise.all([...this.#processes].map((child) => child.memory().catch(() => [])));
    this.#peakBytes = Math.max(this.#peakBytes, totalMemory(processMemory(), answers.flat()));
    return this.#peakBytes;
  }

  close(): Promise<void> {
    this.#options.signal?.removeEventListener("abort", this.#onAbort);
    this.dispatcher.abandon(new Error("The engine is closed."));
    this.#closing ??= Promise.all([...this.#processes].map((child) => child.kill())).then(() => {});
    return this.#closing;
  }

  async #keepAlive(first: ModelProcess<T>, workers: Worker[], { sequences, restart }: RestartPolicy<T>): Promise<void> {
    let outcome = await this.#feed(first, workers, sequences);
    for (let restarts = 0; !this.#closing; restarts++) {
      if (outcome.finished >= Math.max(HEALTHY_JOBS, 2 * workers.length * sequences)) restarts = 0;
      if (restarts === MOST_RESTARTS)
        throw new DocotError(
          `The model's process keeps crashing (${outcome.cause}).`,
          "Finished trials are kept. Run the same command to resume, with lower --workers, --sequences or --context.",
        );
      this.#options.onEvent?.({
        type: "notice",
        message: `The model's process crashed (${outcome.cause}). The trials that were under way count as failed; starting it again.`,
      });
      const process = this.launch(first.spec);
      try {
        outcome = await this.#feed(process, await restart(process), sequences);
      } catch (error) {
        await process.kill();
        outcome = { cause: messageOf(error), finished: 0 };
      }
    }
  }

  /** Lasts until the process is gone. */
  async #feed(process: ModelProcess<T>, workers: Worker[], sequences: number) {
    let finished = 0;
    const links = workers.map((worker) => {
      const link = this.dispatcher.addWorker(sequences, worker.send);
      worker.onReport = (report) => {
        finished += report.finished.length;
        link.receive(report);
      };
      return link;
    });
    const { message: cause } = await process.ended;
    for (const link of links) link.lose(`the model's process crashed (${cause})`);
    return { cause, finished };
  }
}
