import { getModuleVersion } from "node-llama-cpp";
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
  const { llama } = await openRuntime("auto");
  try {
    const { free, unifiedSize } = await llama.getVramState();
    return {
      version: `${llama.llamaCppRelease.release} (node-llama-cpp ${await getModuleVersion()})`,
      backend: llama.gpu || "cpu",
      gpus: await llama.getGpuDeviceNames(),
      freeGpuMemory: Math.max(0, free - unifiedSize),
    };
  } finally {
    await llama.dispose();
  }
}
