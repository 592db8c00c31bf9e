import { mayHaveGpu } from "../../base/machine.js";
import { inspectHardware } from "./inspect.js";
import { openRuntime } from "./runtime.js";

export interface BackendFacts {
  version: string;
  /** What `--gpu auto` would use. */
  backend: string;
  gpus: string[];
  /** Free bytes that a GPU has of its own, beyond the machine's memory. */
  freeGpuMemory: number;
}

export async function describeBackend(): Promise<BackendFacts> {
  const { llama } = await openRuntime(mayHaveGpu() ? "auto" : "cpu");
  try {
    const { version, backend, gpus, freeVram, unifiedVram } = await inspectHardware(llama);
    return {
      version,
      backend: gpus.length > 0 ? backend : "cpu",
      gpus,
      freeGpuMemory: Math.max(0, freeVram - unifiedVram),
    };
  } finally {
    await llama.dispose();
  }
}
