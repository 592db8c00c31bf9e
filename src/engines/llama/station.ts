import { HostFailure } from "../local/host/failure.js";
import type { Host } from "../local/host/host.js";
import type { Backend } from "../local/native-config.js";
import type { Hardware } from "./inspect.js";
import type { LlamaCalls, WorkerConfig } from "./worker.js";

/** A host with llama.cpp open, and what it sees. */
export class Station {
  readonly host: Host<LlamaCalls>;
  readonly hardware: Hardware & { addon: string };
  readonly #modelPath: string;
  readonly #opened: Promise<unknown>[] = [Promise.resolve()];
  readonly #loaded: Promise<number>[] = [];

  private constructor(host: Host<LlamaCalls>, hardware: Station["hardware"], modelPath: string) {
    this.host = host;
    this.hardware = hardware;
    this.#modelPath = modelPath;
  }

  static async open(host: Host<LlamaCalls>, backend: Backend | "auto", knownToWork: boolean, modelPath: string) {
    const opening = host.call(0, "open", backend, knownToWork);
    for (let worker = 1; worker < host.spec.workers; worker++) host.call(worker, "wake").catch(() => {});
    return new Station(host, await opening, modelPath);
  }

  /** Gives the layers that are on the GPU. */
  load(worker: number, gpuLayers: number): Promise<number> {
    // Workers open one at a time, because llama.cpp's backends belong to the whole process.
    while (this.#opened.length <= worker) {
      const next = this.#opened.length;
      this.#opened.push(
        Promise.all(this.#opened).then(() => this.host.call(next, "open", this.hardware.backend, true)),
      );
    }
    const load = () => this.host.call(worker, "load", this.#modelPath, gpuLayers);
    this.#loaded[worker] ??= (this.#opened[worker] as Promise<unknown>).then(load);
    return this.#loaded[worker];
  }

  /** Readies a worker for each config, and gives the VRAM that they take. */
  async start(configs: WorkerConfig[], gpuLayers: number): Promise<number> {
    const startOne = async (config: WorkerConfig, worker: number) => {
      const loaded = await this.load(worker, gpuLayers);
      if (loaded !== gpuLayers) throw new HostFailure(`it put ${loaded} layers on the GPU instead of ${gpuLayers}`);
      return this.host.call(worker, "start", config);
    };
    for (let spare = configs.length; spare < this.#opened.length; spare++)
      this.load(spare, gpuLayers)
        .then(() => this.host.call(spare, "unload"))
        .catch(() => {});

    // A GPU's backend cannot take two loads at once.
    if (this.hardware.backend === "cpu") return Promise.all(configs.map(startOne)).then(() => 0);
    let vramBytes = 0;
    for (const [worker, config] of configs.entries()) vramBytes += await startOne(config, worker);
    return vramBytes;
  }
}
