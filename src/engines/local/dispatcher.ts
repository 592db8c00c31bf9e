import type { Completion, Passes, Usage } from "../engine.js";
import { addTo, type Job, type StepReport, type ToWorker } from "./messages.js";

interface Worker {
  sequences: number;
  send(message: ToWorker): void;
  unfinished: number;
  finished: number;
  answered: number;
}

interface Group {
  worker?: Worker;
  unsent: Promised[];
  unfinished: number;
}

interface Promised {
  job: Job;
  group: Group;
  /** Set once the job is sent. */
  worker?: Worker;
  underWay: boolean;
  onFirstToken?: () => void;
  resolve(result: Completion): void;
  reject(error: Error): void;
}

export interface WorkerLink {
  receive(report: StepReport): void;
  /** The worker is gone. Its jobs that were under way fail, and the others wait for the workers that remain or come. */
  lose(reason: string): void;
}

/** Hands jobs to workers. A group stays with one worker, and a new group goes to the emptiest, if it has a free sequence. */
export class Dispatcher {
  readonly usage: Usage = { evaluatedTokens: 0, reusedTokens: 0, generatedTokens: 0 };
  readonly passes: Passes = {
    prefillSeconds: 0,
    decodeSeconds: 0,
    count: 0,
    rows: 0,
    busySequences: 0,
    offeredSequences: 0,
  };
  onCacheFull?: (running: number) => void;
  readonly #workers = new Set<Worker>();
  readonly #groups = new Map<string, Group>();
  readonly #promised = new Map<number, Promised>();
  #nextId = 0;
  #dispatchScheduled = false;
  #failure?: Error;

  addWorker(sequences: number, send: Worker["send"]): WorkerLink {
    const worker: Worker = { sequences, send, unfinished: 0, finished: 0, answered: 0 };
    this.#workers.add(worker);
    this.#scheduleDispatch();
    return { receive: (report) => this.#receive(worker, report), lose: (reason) => this.#lose(worker, reason) };
  }

  submit(prepared: Omit<Job, "id">, onFirstToken?: () => void): Promise<Completion> {
    if (this.#failure) return Promise.reject(this.#failure);
    const job = { ...prepared, id: this.#nextId++ };
    const group = this.#groups.get(job.group) ?? { unsent: [], unfinished: 0 };
    this.#groups.set(job.group, group);
    group.unfinished++;
    this.#scheduleDispatch();
    return new Promise((resolve, reject) => {
      const promised = { job, group, underWay: false, onFirstToken, resolve, reject };
      this.#promised.set(job.id, promised);
      group.unsent.push(promised);
    });
  }

  /** Rejects every unfinished and future job. */
  abandon(error: Error): void {
    this.#failure ??= error;
    for (const { reject } of this.#promised.values()) reject(this.#failure);
    this.#promised.clear();
    this.#groups.clear();
  }

  #receive(worker: Worker, { admitted, started, finished, usage, passes, cacheHoldsOnly }: StepReport): void {
    addTo(this.usage, usage);
    addTo(this.passes, passes);
    for (const id of [...admitted, ...started]) Object.assign(this.#promised.get(id) ?? {}, { underWay: true });
    for (const id of started) this.#promised.get(id)?.onFirstToken?.();
    for (const { id, result } of finished) this.#finish(id, result);
    worker.unfinished -= finished.length;
    worker.finished += finished.length;
    if (cacheHoldsOnly !== undefined) this.onCacheFull?.(cacheHoldsOnly);
  }

  #finish(id: number, result: Completion): void {
    const promised = this.#promised.get(id);
    if (!promised) return;
    this.#promised.delete(id);
    promised.group.unfinished--;
    promised.resolve(result);
    this.#scheduleDispatch();
  }

  #lose(worker: Worker, reason: string): void {
    this.#workers.delete(worker);
    for (const group of this.#groups.values()) if (group.worker === worker) group.worker = undefined;
    const held = [...this.#promised.values()].filter((promised) => promised.worker === worker);
    // The crash may have outrun the report that names the job that caused it.
    const unknown = !held.some(({ underWay }) => underWay);
    for (const promised of held) {
      promised.worker = undefined;
      if (promised.underWay || unknown) this.#finish(promised.job.id, { status: "failed", reason });
      else promised.group.unsent.push(promised);
    }
  }

  // It waits a turn of the event loop, by when callers have submitted whatever follows from the latest results.
  #scheduleDispatch(): void {
    if (this.#dispatchScheduled) return;
    this.#dispatchScheduled = true;
    setImmediate(() => {
      this.#dispatchScheduled = false;
      if (!this.#failure && this.#workers.size > 0) this.#dispatch();
    });
  }

  #dispatch(): void {
    const outboxes = new Map([...this.#workers].map((worker) => [worker, [] as Job[]]));
    function assign(group: Group, worker: Worker): void {
      group.worker = worker;
      worker.unfinished += group.unsent.length;
      for (const promised of group.unsent.splice(0)) {
        promised.worker = worker;
        outboxes.get(worker)?.push(promised.job);
      }
    }

    for (const [name, group] of this.#groups) {
      if (group.unfinished === 0) this.#groups.delete(name);
      else if (group.worker) assign(group, group.worker);
    }
    for (const group of this.#groups.values()) {
      if (group.worker) continue;
      const emptiest = [...this.#workers].reduce((a, b) => (b.unfinished < a.unfinished ? b : a));
      if (emptiest.unfinished >= emptiest.sequences) break;
      assign(group, emptiest);
    }
    for (const [worker, jobs] of outboxes) {
      if (jobs.length === 0 && worker.answered === worker.finished) continue;
      worker.answered = worker.finished;
      worker.send({ jobs, answered: worker.answered });
    }
  }
}
