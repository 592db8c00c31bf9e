import { DocotError, messageOf } from "../../base/errors.js";
import type { RunOptions } from "../../base/events.js";
import type { Dispatcher } from "./dispatcher.js";
import { Host } from "./host/host.js";
import { processMemory, totalMemory } from "./host/memory.js";
import type { Calls } from "./host/protocol.js";
import type { HostSpec } from "./host/spawn.js";

export interface Crew<C extends Calls> {
  workers: number;
  /** Of each worker. */
  sequences: number;
  /** Brings a new host to where the first one was: every worker ready for jobs, with the same numerics. */
  reload(host: Host<C>): Promise<unknown>;
}

/** How the reason of a job begins if it was lost with its host. */
export const CRASHED = "the model's process crashed";
const MOST_RESTARTS = 3;
// A host that has filled its batch this many times does not count as one that keeps dying.
const HEALTHY_BATCHES = 20;

/** The host processes of one engine. Their workers take jobs from one dispatcher, and a host that dies is replaced. */
export class WorkerPool<C extends Calls> {
  readonly dispatcher: Dispatcher;
  readonly #hosts = new Set<Host<C>>();
  readonly #options: RunOptions;
  readonly #onAbort = () => void this.close();
  #peakBytes = 0;
  #closing?: Promise<void>;

  /** The signal closes it, even while it is loading. */
  constructor(dispatcher: Dispatcher, options: RunOptions) {
    this.dispatcher = dispatcher;
    this.#options = options;
    options.signal?.throwIfAborted();
    options.signal?.addEventListener("abort", this.#onAbort);
  }

  launch(spec: HostSpec): Host<C> {
    if (this.#closing) throw new Error("The engine is closed.");
    const host = new Host<C>(spec);
    this.#hosts.add(host);
    void host.ended.then(() => this.#hosts.delete(host));
    return host;
  }

  /** Feeds a host whose workers are ready. */
  employ(host: Host<C>, crew: Crew<C>): void {
    this.#keepAlive(host, crew).catch((error) => this.dispatcher.abandon(error));
  }

  /** The peak so far, over this process and the hosts. */
  async ramBytes(): Promise<number> {
    const answers = await Promise.all([...this.#hosts].map((host) => host.memory().catch(() => [])));
    this.#peakBytes = Math.max(this.#peakBytes, totalMemory(processMemory(), answers.flat()));
    return this.#peakBytes;
  }

  close(): Promise<void> {
    this.#options.signal?.removeEventListener("abort", this.#onAbort);
    this.dispatcher.abandon(new Error("The engine is closed."));
    this.#closing ??= Promise.all([...this.#hosts].map((host) => host.kill())).then(() => {});
    return this.#closing;
  }

  async #keepAlive(first: Host<C>, crew: Crew<C>): Promise<void> {
    let host = first;
    let outcome = await this.#feed(host, crew);
    for (let restarts = 0; !this.#closing; restarts++) {
      if (outcome.finished >= HEALTHY_BATCHES * crew.workers * crew.sequences) restarts = 0;
      if (restarts === MOST_RESTARTS)
        throw new DocotError(
          `The model's process keeps crashing (${outcome.cause}).`,
          "Finished trials are kept. Run the same command to resume, with lower --workers, --sequences or --context.",
        );
      this.#options.onEvent?.({
        type: "notice",
        message: `The model's process crashed (${outcome.cause}). Any trials that it held count as failed; starting it again.`,
      });
      host = this.launch(host.spec);
      try {
        await crew.reload(host);
        outcome = await this.#feed(host, crew);
      } catch (error) {
        await host.kill();
        outcome = { cause: messageOf(error), finished: 0 };
      }
    }
  }

  /** Lasts until the host is gone. */
  async #feed(host: Host<C>, { workers, sequences }: Crew<C>) {
    const links = Array.from({ length: workers }, (_, worker) =>
      this.dispatcher.addWorker(sequences, (message) => host.send(worker, message)),
    );
    let finished = 0;
    host.onReport = (worker, report) => {
      finished += report.finished.length;
      links[worker]?.receive(report);
    };
    const { message: cause } = await host.ended;
    for (const link of links) link.lose(`${CRASHED} (${cause})`);
    return { cause, finished };
  }
}
