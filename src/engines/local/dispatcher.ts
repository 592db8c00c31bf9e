import type { Passes, Usage } from "../engine.js";
import {
  addTo,
  emptyReport,
  type HeadJob,
  type Job,
  type ReplyJob,
  type Result,
  type StepReport,
  type ToWorker,
} from "./messages.js";

interface Worker {
  sequences: number;
  send(message: ToWorker): void;
  outbox: Job[];
  unfinished: number;
  awaitsRefill: boolean;
}

interface Group {
  worker?: Worker;
  unsent: Job[];
  unfinished: number;
}

interface Promised {
  job: Job;
  group: Group;
  /** Set once the job is sent. */
  worker?: Worker;
  onFirstToken?: () => void;
  resolve(result: Result): void;
  reject(error: Error): void;
}

export interface WorkerLink {
  receive(report: StepReport): void;
  /** The worker is gone. The jobs that it held fail, and the others wait for the workers that remain or come. */
  lose(reason: string): void;
}

/**
 * Hands jobs to workers. A group stays with one worker, and a new group goes only to a worker with a free sequence. One
 * that runs out of work gets some of what waits at the fullest.
 */
export class Dispatcher {
  readonly usage: Usage = { evaluatedTokens: 0, reusedTokens: 0, generatedTokens: 0 };
  readonly passes: Passes = { prefillSeconds: 0, decodeSeconds: 0, busySequences: 0, offeredSequences: 0 };
  readonly #workers: Worker[] = [];
  readonly #groups = new Map<string, Group>();
  readonly #promised = new Map<number, Promised>();
  readonly #onCopyFailure: (reason: string) => void;
  #nextId = 0;
  #dispatchScheduled = false;
  #failure?: Error;

  constructor(onCopyFailure: (reason: string) => void) {
    this.#onCopyFailure = onCopyFailure;
  }

  addWorker(sequences: number, send: Worker["send"]): WorkerLink {
    const worker: Worker = { sequences, send, outbox: [], unfinished: 0, awaitsRefill: false };
    this.#workers.push(worker);
    this.#scheduleDispatch();
    return { receive: (report) => this.#receive(worker, report), lose: (reason) => this.#lose(worker, reason) };
  }

  /** Runs a job as soon as it is prepared. The group keeps its worker in the meantime. */
  async submit(
    groupName: string,
    prepared: Promise<ReplyJob | HeadJob> | ReplyJob | HeadJob,
    onFirstToken?: () => void,
  ): Promise<Result> {
    const group = this.#groups.get(groupName) ?? { unsent: [], unfinished: 0 };
    this.#groups.set(groupName, group);
    group.unfinished++;
    const job = { ...(await prepared), id: this.#nextId++ };
    if (this.#failure) throw this.#failure;
    group.unsent.push(job);
    this.#scheduleDispatch();
    return new Promise((resolve, reject) => this.#promised.set(job.id, { job, group, onFirstToken, resolve, reject }));
  }

  /** Rejects every unfinished and future job. */
  abandon(error: Error): void {
    this.#failure ??= error;
    for (const { reject } of this.#promised.values()) reject(this.#failure);
    this.#promised.clear();
    this.#groups.clear();
  }

  #receive(worker: Worker, { finished, started = [], givenBack = [], usage, passes, copyFailure }: StepReport): void {
    addTo(this.usage, usage);
    addTo(this.passes, passes);
    for (const id of started) this.#promised.get(id)?.onFirstToken?.();
    if (copyFailure) this.#onCopyFailure(copyFailure);
    for (const id of givenBack) this.#takeBack(worker, id);
    for (const { id, result } of finished) {
      const promised = this.#promised.get(id);
      if (!promised) continue;
      this.#promised.delete(id);
      promised.group.unfinished--;
      promised.resolve(result);
      worker.unfinished--;
      worker.awaitsRefill = true;
      this.#scheduleDispatch();
    }
  }

  #takeBack(worker: Worker, id: number): void {
    const promised = this.#promised.get(id);
    if (!promised) return;
    worker.unfinished--;
    promised.worker = undefined;
    promised.group.worker = undefined;
    promised.group.unsent.push(promised.job);
    this.#scheduleDispatch();
  }

  #lose(worker: Worker, reason: string): void {
    if (!this.#workers.includes(worker)) return;
    this.#workers.splice(this.#workers.indexOf(worker), 1);
    for (const group of this.#groups.values()) if (group.worker === worker) group.worker = undefined;
    const held = [...this.#promised].filter(([, promised]) => promised.worker === worker);
    const finished = held.map(([id]) => ({ id, result: { status: "failed", reason } as const }));
    this.#receive(worker, { ...emptyReport(), finished });
  }

  // It waits a turn of the event loop, by when callers have submitted whatever follows from the latest results.
  #scheduleDispatch(): void {
    if (this.#dispatchScheduled) return;
    this.#dispatchScheduled = true;
    setImmediate(() => {
      this.#dispatchScheduled = false;
      if (!this.#failure && this.#workers.length > 0) this.#dispatch();
    });
  }

  #dispatch(): void {
    for (const [name, group] of this.#groups) {
      if (group.unfinished === 0) this.#groups.delete(name);
      else if (group.worker) this.#assign(group, group.worker);
    }
    for (const group of this.#groups.values()) {
      if (group.unsent.length === 0) continue;
      const emptiest = this.#workers.reduce((a, b) => (b.unfinished < a.unfinished ? b : a));
      if (emptiest.unfinished >= emptiest.sequences) break;
      this.#assign(group, emptiest);
    }
    const fullest = this.#workers.reduce((a, b) => (b.unfinished > a.unfinished ? b : a));
    const share = this.#workers.some(({ unfinished }) => unfinished === 0) ? Math.floor(fullest.unfinished / 2) : 0;
    for (const worker of this.#workers) {
      const giveBack = worker === fullest ? Math.min(share, worker.sequences) : 0;
      if (worker.outbox.length === 0 && !worker.awaitsRefill && giveBack === 0) continue;
      worker.send({ type: "jobs", jobs: worker.outbox.splice(0), refill: worker.awaitsRefill, giveBack });
      worker.awaitsRefill = false;
    }
  }

  #assign(group: Group, worker: Worker): void {
    group.worker = worker;
    worker.unfinished += group.unsent.length;
    for (const { id } of group.unsent) (this.#promised.get(id) as Promised).worker = worker;
    worker.outbox.push(...group.unsent.splice(0));
  }
}
