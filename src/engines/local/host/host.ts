import type { ChildProcess } from "node:child_process";
import { messageOf } from "../../../base/errors.js";
import type { StepReport, ToWorker } from "../messages.js";
import { HostFailure, LastWords } from "./failure.js";
import type { ProcessMemory } from "./memory.js";
import type { Calls, FromHost, ToHost } from "./protocol.js";
import { type HostSpec, spawnHost } from "./spawn.js";

type Result<F> = F extends (...args: never[]) => infer R ? Promise<Awaited<R>> : never;

/** A child process that holds all native code, so that an abort or a kill ends nothing else. */
export class Host<C extends Calls> {
  readonly spec: HostSpec;
  readonly ended: Promise<HostFailure>;
  onReport?: (worker: number, report: StepReport) => void;
  readonly #child: ChildProcess;
  readonly #lastWords = new LastWords();
  readonly #awaited = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  #nextId = 0;
  #failure?: HostFailure;
  #over = false;

  constructor(spec: HostSpec) {
    this.spec = spec;
    const child = spawnHost(spec);
    this.#child = child;
    for (const stream of [child.stdout, child.stderr])
      stream?.setEncoding("utf8").on("data", (text: string) => this.#lastWords.add(text));
    child.on("message", (message: FromHost) => this.#receive(message));
    child.on("error", (error) => {
      this.#failure ??= new HostFailure(messageOf(error));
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

  /** A worker's thread starts with the first call to it. Rejects with a `HostFailure`. */
  call<N extends keyof C & string>(worker: number, name: N, ...args: Parameters<C[N]>): Result<C[N]> {
    const input = (id: number) => ({ type: "call", id, name, args }) as const;
    return this.#ask((id) => ({ type: "worker", worker, input: input(id) })) as Result<C[N]>;
  }

  send(worker: number, input: ToWorker): void {
    this.#tell({ type: "worker", worker, input });
  }

  memory(): Promise<ProcessMemory> {
    return this.#ask((id) => ({ type: "memory", id })) as Promise<ProcessMemory>;
  }

  removeIfOrphaned(folder: string): void {
    this.#tell({ type: "scratch", folder });
  }

  /** It holds nothing worth keeping, and may be minutes into a native call. */
  async kill(): Promise<void> {
    this.#child.kill("SIGKILL");
    await this.ended;
  }

  #tell(message: ToHost): void {
    // Sending fails only if the host is dying, which `ended` reports.
    if (this.#child.connected) this.#child.send(message, () => {});
  }

  #ask(message: (id: number) => ToHost): Promise<unknown> {
    if (this.#over) return Promise.reject(this.#failure);
    const id = this.#nextId++;
    this.#tell(message(id));
    return new Promise((resolve, reject) => this.#awaited.set(id, { resolve, reject })).finally(() =>
      this.#awaited.delete(id),
    );
  }

  #receive(message: FromHost): void {
    if (message.type === "failed") this.#failure ??= new HostFailure(message.reason);
    else if (message.type === "memory") this.#awaited.get(message.id)?.resolve(message.memory);
    else if (message.output.type === "step") this.onReport?.(message.worker, message.output.report);
    else if (message.output.type === "returned") this.#awaited.get(message.output.id)?.resolve(message.output.value);
    else {
      const { id, reason } = message.output;
      // What it logged first comes by another pipe, which is read by the end of this turn.
      setImmediate(() => this.#awaited.get(id)?.reject(this.#lastWords.ofThrow(reason)));
    }
  }
}
