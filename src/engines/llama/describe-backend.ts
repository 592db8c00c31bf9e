import { messageOf } from "../../base/errors.js";
import { BACKENDS, type Backend } from "../local/native-config.js";
import { Supervisor } from "../local/supervisor.js";
import { LLAMA_CPP, openBackend, opener } from "./backend.js";
import { firstThatWorks, WITHOUT_KERNELS } from "./kernels/choose.js";
import { variantsFor } from "./kernels/compile.js";
import { NoGpu, notInstalled } from "./no-gpu.js";
import { ENGINE } from "./plan.js";
import type { LlamaTasks } from "./worker.js";

export interface BackendFacts {
  version: string;
  /** What `--gpu auto` would use. */
  backend: string;
  gpus: string[];
  /** Free bytes that a GPU has of its own, beyond the machine's memory. */
  freeGpuMemory: number;
}

export async function describeBackend(): Promise<BackendFacts> {
  const supervisor = new Supervisor<LlamaTasks>({});
  try {
    const { hardware } = await openBackend(opener(supervisor, LLAMA_CPP), LLAMA_CPP, {}, () => {});
    const { version, backend, gpus, freeVram, unifiedVram } = hardware;
    return { version, backend, gpus, freeGpuMemory: freeVram - unifiedVram };
  } finally {
    await supervisor.close();
  }
}

/** The kernels that a Q8_0 model would get on the CPU, and why not faster ones. */
export async function describeKernels(): Promise<{ inUse: string; problem?: string }> {
  const supervisor = new Supervisor<LlamaTasks>({});
  try {
    const open = opener(supervisor, LLAMA_CPP);
    const opened = await open("cpu");
    const variants = variantsFor(opened.hardware.cpuFeatures);
    if (variants.length === 0) return { inUse: ENGINE, problem: "docot's own need Linux and a processor with AVX2." };
    const { build, problem } = await firstThatWorks(variants, opened, open);
    return build ? { inUse: build.variant, problem } : { inUse: ENGINE, problem: `${problem} ${WITHOUT_KERNELS}` };
  } finally {
    await supervisor.close();
  }
}

/** A backend on which a kernel has just run, or why none did. `detail` is in the system's own words. */
export type BackendCheck = { backend: Backend } & (
  | { works: true; gpus: string[]; fallback: boolean }
  | { works: false; reason: string; detail?: string }
);

export async function checkBackends(native = LLAMA_CPP): Promise<BackendCheck[]> {
  const supervisor = new Supervisor<LlamaTasks>({});
  async function check(backend: Backend): Promise<BackendCheck> {
    if (!native.isInstalled(backend)) return { backend, works: false, reason: notInstalled(backend) };
    try {
      const { process, hardware } = await opener(supervisor, native)(backend);
      if (backend === "cpu") await process.run("prove", backend);
      return { backend, works: true, gpus: hardware.gpus, fallback: Boolean(process.spec.env?.DOCOT_GPU_FALLBACK) };
    } catch (error) {
      const detail = messageOf(error);
      const reason = error instanceof NoGpu ? error.explanation : `It did not start (${detail}).`;
      return { backend, works: false, reason, detail };
    }
  }
  return Promise.all(BACKENDS.map(check)).finally(() => supervisor.close());
}
