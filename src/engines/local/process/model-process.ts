import { type ChildProcess, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { messageOf } from "../../../base/errors.js";
import { packageFile } from "../../../base/installation.js";
import type { FromChild, StepReport, Tasks, ToChild, ToWorker } from "../messages.js";
import { LastWords, ProcessFailure } from "./failure.js";
import type { ProcessMemory } from "./memory.js";
import type { Serve } from "./serve.js";

export interface ProcessSpec {
  /** The workers' script. */
  script: string;
  env?: Record<string, string>;
}

/** A thread with a model loaded. */
export interface Worker<Ready = unknown> {
  ready: Ready;
  send(message: ToWorker): void;
  onReport?: (report: StepReport) => void;
}

type ServeOf<T extends Tasks> = T["serve"] extends Serve<infer Input, infer Ready> ? [Input, Ready] : never;

// Node cannot lower a limit itself, and a core dump would hold the model and its cache.
const WITHOUT_CORE_DUMPS = existsSync("/bin/sh") ? ["/bin/sh", "-c", 'ulimit -c 0; exec "$@"', "sh"] : [];

function spawnChild({ script, env }: ProcessSpec): ChildProcess {
  const child = packageFile("dist/engines/local/process/child.js");
  const [command, ...args] = [...WITHOUT_CORE_DUMPS, process.execPath, child, script];
  return spawn(command as string, args, {
    stdio: ["ignore", "pipe", "pipe", "ipc"],
    serialization: "advanced",
    windowsHide: true,
    env: {
      ...process.env,
      // On an abort, llama.cpp would first attach a debugger.
      GGML_NO_BACKTRACE: "1",
      ORT_DISABLE_TELEMETRY: "1",
      ...env,
    },
  });
}

/** A child process that holds all native code, so that an abort or a kill ends nothing else. */
export class ModelProcess<T extends Tasks> {
  readonly spec: ProcessSpec;
  readonly ended: Promise<ProcessFailure>;
  readonly #child: ChildProcess;
  readonly #lastWords = new LastWords();
  readonly #awaited = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  readonly #workers = new Map<number, Worker>();
  #nextId = 0;
  #failure?: ProcessFailure;
  #over = false;

  constructor(spec: ProcessSpec) {
    this.spec = spec;
    const child = spawnChild(spec);
    this.#child = child;
    for (const stream of [child.stdout, child.stderr])
      stream?.setEncoding("utf8").on("data", (text: string) => this.#lastWords.add(text));
    child.on("message", (message: FromChild) => this.#receive(message));
    child.on("error", (error) => {
      this.#failure ??= new ProcessFailure(messageOf(error));
    });
    this.ended = new Promise((resolve) =>
      child.on("close", (code, signal) => {
        this.#over = true;
        this.#failure ??= this.#lastWords.ofExit(code, signal);
        for (const { reject } of this.#awaited.values()) reject(this.#failure);
        resolve(this.#failure);
      }),
    );
  }

  /** Runs one of the script's tasks on a free thread. Rejects with a `ProcessFailure`. */
  run<N extends keyof T & string>(name: N, input: Parameters<T[N]>[0]): Promise<Awaited<ReturnType<T[N]>>> {
    return this.#ask({ id: this.#nextId++, type: "run", name, input });
  }

  /** Gives a thread to the script's `serve` for good. If that fails later, the whole process ends. */
  async startWorker(input: ServeOf<T>[0]): Promise<Worker<ServeOf<T>[1]>> {
    const id = this.#nextId++;
    const ready = await this.#ask<ServeOf<T>[1]>({ id, type: "serve", input });
    const worker = { ready, send: (message: ToWorker) => this.#tell({ id, type: "jobs", message }) };
    this.#workers.set(id, worker);
    return worker;
  }

  memory(): Promise<ProcessMemory> {
    return this.#ask({ id: this.#nextId++, type: "memory" });
  }

  /** It holds nothing worth keeping, and may be minutes into a native call. */
  async kill(): Promise<void> {
    this.#child.kill("SIGKILL");
    await this.ended;
  }

  #tell(message: ToChild): void {
    // Sending fails only if the process is dying, which `ended` reports.
    if (this.#child.connected) this.#child.send(message, () => {});
  }

  #ask<R>(message: ToChild): Promise<R> {
    if (this.#over) return Promise.reject(this.#failure);
    this.#tell(message);
    return new Promise<R>((resolve, reject) => this.#awaited.set(message.id, { resolve, reject })).finally(() =>
      this.#awaited.delete(message.id),
    );
  }

  #receive(message: FromChild): void {
    const { id } = message;
    if (message.type === "report") this.#workers.get(id)?.onReport?.(message.report);
    else if (message.type === "returned") this.#awaited.get(id)?.resolve(message.value);
    // What it logged first comes by another pipe, which is read by the end of this turn.
    else setImmediate(() => this.#fail(id, this.#lastWords.ofThrow(message.reason)));
  }

  #fail(id: number, failure: ProcessFailure): void {
    this.#awaited.get(id)?.reject(failure);
    if (!this.#workers.has(id)) return;
    this.#failure ??= failure;
    void this.kill();
  }
}
