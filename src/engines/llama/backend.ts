import { DocotError } from "../../base/errors.js";
import { packageFile } from "../../base/installation.js";
import { mayHaveGpu } from "../../base/machine.js";
import type { EngineOptions } from "../engine.js";
import { gpuFlag, wantedBackend } from "../local/choose-config.js";
import type { Backend } from "../local/native-config.js";
import { ProcessFailure } from "../local/process/failure.js";
import type { ModelProcess } from "../local/process/model-process.js";
import type { Supervisor } from "../local/supervisor.js";
import { findBinaries } from "./binding/binaries.js";
import type { Hardware } from "./hardware.js";
import { openVocabulary } from "./vocabulary.js";
import type { LlamaTasks } from "./worker.js";

/** The best first. */
export const GPU_BACKENDS = ["cuda", "metal", "vulkan"] as const;

/** All that the engine needs of llama.cpp and the machine's GPUs. Tests script it. */
export const LLAMA_CPP = {
  script: packageFile("dist/engines/llama/worker.js"),
  mayHaveGpu,
  isInstalled: (backend: Backend) => findBinaries(backend) !== undefined,
  openVocabulary,
};
export type Native = typeof LLAMA_CPP;

/** A process with a backend loaded, and what it sees. */
export interface Opened {
  process: ModelProcess<LlamaTasks>;
  hardware: Hardware;
}

export type Open = (backend: Backend, env?: Record<string, string>) => Promise<Opened>;

export const opener =
  (supervisor: Supervisor<LlamaTasks>, { script }: Native): Open =>
  async (backend, env) => {
    // Metal would otherwise pin its buffers from a thread of its own, which outlives them.
    const process = supervisor.launch({ script, env: { GGML_METAL_NO_RESIDENCY: "1", ...env } });
    try {
      return { process, hardware: await process.run("open", backend) };
    } catch (error) {
      await process.kill();
      throw error;
    }
  };

/** Gives nothing if the backend has no device, or a broken one. */
export async function openGpu(open: Open, backend: Backend, env?: Record<string, string>): Promise<Opened | undefined> {
  const opened = await open(backend, env).catch((error) => {
    if (!(error instanceof ProcessFailure)) throw error;
  });
  if (opened?.hardware.gpus.length) return opened;
  await opened?.process.kill();
  return undefined;
}

/** The backend that the options ask for, or the best that works. */
export async function openBackend(
  open: Open,
  native: Native,
  options: EngineOptions,
  notify: (message: string) => void,
): Promise<Opened> {
  const wanted = wantedBackend(options);
  if (wanted === "cpu" || (wanted === "auto" && !native.mayHaveGpu())) return open("cpu");

  for (const backend of wanted === "auto" || wanted === "gpu" ? GPU_BACKENDS : [wanted]) {
    const opened = native.isInstalled(backend) ? await openGpu(open, backend) : undefined;
    if (opened) return opened;
  }
  if (wanted !== "auto")
    throw new DocotError(
      `${gpuFlag(options)} asks for a GPU, but llama.cpp finds ${wanted === "gpu" ? "none" : `none for ${wanted}`}.`,
      "Run `docot doctor` to see why. Leave that flag out to run on the CPU.",
    );
  notify("llama.cpp finds no GPU that it can use, so the model runs on the CPU. `docot doctor` says why.");
  return open("cpu");
}
