import { statSync } from "node:fs";
import { DocotError } from "../../base/errors.js";
import { availableCores, availableMemory } from "../../base/machine.js";
import type { EngineOptions } from "../engine.js";
import { gpuFlag, wantedBackend } from "../local/choose-config.js";
import { HostFailure } from "../local/host/failure.js";
import type { Backend } from "../local/native-config.js";
import { likelyWorkers, SMALL_MODEL_BYTES } from "../local/settings.js";
import { startFailure } from "../local/start-failure.js";
import type { WorkerPool } from "../local/worker-pool.js";
import { ggufParts } from "../models/split.js";
import { INSTALL_BINARIES, type Tokenizer } from "./addon.js";
import { place } from "./place.js";
import type { Weights } from "./plan.js";
import { Station } from "./station.js";
import type { LlamaCalls } from "./worker.js";

/** All that the engine needs of llama.cpp and the machine's GPUs. Tests script it. */
export interface Native {
  script: string;
  mayHaveGpu(): boolean;
  openTokenizer(addon: string, modelPath: string): Promise<Tokenizer>;
}

type Open = (backend: Backend | "auto", knownToWork: boolean, env?: Record<string, string>) => Promise<Station>;

async function openFirst(open: Open, native: Native, options: EngineOptions, notify: (message: string) => void) {
  const wanted = wantedBackend(options);
  if (wanted === "cpu" || (wanted === "auto" && !native.mayHaveGpu())) return open("cpu", true);

  const station = await open(wanted === "gpu" ? "auto" : wanted, false).catch((error) => {
    if (!(error instanceof HostFailure)) throw error;
  });
  if (station?.hardware.gpus.length) return station;
  if (wanted !== "auto")
    throw new DocotError(
      `${gpuFlag(options)} asks for a GPU, but llama.cpp finds ${wanted === "gpu" ? "none" : `none for ${wanted}`}.`,
      "Check the driver; `docot doctor` shows what is found. Leave that flag out to run on the CPU.",
    );
  notify("llama.cpp finds no GPU that it can use, so the model runs on the CPU.");
  if (station?.hardware.backend === "cpu") return station;
  await station?.host.kill();
  return open("cpu", true);
}

/** Starts the hosts that will run the model. Their workers may have loaded it, but take no jobs yet. */
export async function openStations(
  pool: WorkerPool<LlamaCalls>,
  native: Native,
  weights: Weights,
  options: EngineOptions,
  notify: (message: string) => void,
) {
  const weightBytes = ggufParts(weights.path).reduce((sum, part) => sum + statSync(part).size, 0);
  const open: Open = async (backend, knownToWork, env) => {
    const workers = likelyWorkers(options, { gpu: backend !== "cpu", cores: availableCores(), weightBytes });
    const host = pool.launch({ script: native.script, workers, env });
    return Station.open(host, backend, knownToWork, weights.path).catch(async (error) => {
      await host.kill();
      throw error;
    });
  };
  const first = await openFirst(open, native, options, notify).catch((error) => {
    throw startFailure(error, "Cannot load llama.cpp", INSTALL_BINARIES);
  });

  // Loading parses the file anyway, so a model that is sure to fit is loaded before its settings are chosen.
  const { backend } = first.hardware;
  const { workers } = first.host.spec;
  if (backend === "cpu" && weightBytes <= SMALL_MODEL_BYTES && 4 * workers * weightBytes < availableMemory()) {
    for (let worker = 1; worker < workers; worker++) first.load(worker, 0).catch(() => {});
    await first.load(0, 0);
  }
  const model = await first.host.call(0, "inspect", weights.path);
  return { model, ...(await place(first, { weights, model, options, open: (env) => open(backend, true, env) })) };
}
