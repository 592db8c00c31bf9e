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
import { compiledBarrier } from "./kernels/compile.js";
import { NoGpu, notInstalled } from "./no-gpu.js";
import { openVocabulary } from "./vocabulary.js";
import type { LlamaTasks } from "./worker.js";

/** The best first. */
export const GPU_BACKENDS = ["cuda", "metal", "vulkan"] as const;

// With them, clearing a CPU's KV cache at the start takes seconds less.
const HUGE_PAGES = { GLIBC_TUNABLES: process.env.GLIBC_TUNABLES ?? "glibc.malloc.hugetlb=1" };

/** All that the engine needs of llama.cpp and the machine's GPUs. Tests script it. */
export const LLAMA_CPP = {
  script: packageFile("dist/engines/llama/worker.js"),
  mayHaveGpu,
  isInstalled: (backend: Backend) => findBinaries(backend) !== undefined,
  fallbacks: (backend: Backend) => findBinaries(backend)?.gpuLibraries.slice(1) ?? [],
  openVocabulary,
};
export type Native = typeof LLAMA_CPP;

/** A process with a backend loaded, and what it sees. */
export interface Opened {
  process: ModelProcess<LlamaTasks>;
  hardware: Hardware;
}

export type Open = (backend: Backend, env?: Record<string, string>) => Promise<Opened>;

/**
 * Rejects with `NoGpu` unless a kernel runs on a GPU backend. Each build of it gets a process of its own, since one that
 * the driver cannot run aborts.
 */
export const opener =
  (supervisor: Supervisor<LlamaTasks>, { script, fallbacks }: Native): Open =>
  async (backend, given) => {
    const said: string[] = [];
    const onCpu = backend === "cpu" && { ...HUGE_PAGES, DOCOT_BARRIER: (await compiledBarrier()) ?? "" };
    for (const fallback of ["", ...fallbacks(backend)]) {
      // Metal would otherwise pin its buffers from a thread of its own, which outlives them.
      const env = { GGML_METAL_NO_RESIDENCY: "1", DOCOT_GPU_FALLBACK: fallback, ...onCpu, ...given };
      const process = supervisor.launch({ script, env });
      try {
        const hardware = await process.run("open", backend);
        if (backend === "cpu") return { process, hardware };
        if (hardware.gpus.length === 0) throw new ProcessFailure(hardware.whyNoGpu ?? "");
        await process.run("prove", backend);
        return { process, hardware };
      } catch (error) {
        await process.kill();
        if (backend === "cpu" || !(error instanceof ProcessFailure)) throw error;
        said.push(error.evidence);
      }
    }
    throw new NoGpu(backend, said);
  };

/** Gives why not, if the backend has no device or a broken one. */
export const openGpu = (open: Open, backend: Backend, env?: Record<string, string>): Promise<Opened | NoGpu> =>
  open(backend, env).catch((error) => {
    if (error instanceof NoGpu) return error;
    throw error;
  });

/** The backend that the options ask for, or the best that works. */
export async function openBackend(
  open: Open,
  native: Native,
  options: EngineOptions,
  notify: (message: string) => void,
): Promise<Opened> {
  const wanted = wantedBackend(options);
  if (wanted === "cpu" || (wanted === "auto" && !native.mayHaveGpu())) return open("cpu");

  const anyGpu = wanted === "auto" || wanted === "gpu";
  let why = "Run `docot doctor` to see why.";
  for (const backend of anyGpu ? GPU_BACKENDS : [wanted]) {
    const opened = native.isInstalled(backend) ? await openGpu(open, backend) : undefined;
    if (opened && !(opened instanceof NoGpu)) return opened;
    if (!anyGpu) why = opened?.explanation ?? notInstalled(backend);
  }
  if (wanted !== "auto")
    throw new DocotError(
      `${gpuFlag(options)} asks for a GPU, but llama.cpp finds ${anyGpu ? "none" : `none for ${wanted}`}.`,
      `${why} Leave that flag out to run on the CPU.`,
    );
  notify("llama.cpp finds no GPU that it can use, so the model runs on the CPU. `docot doctor` says why.");
  return open("cpu");
}
