import { Supervisor } from "../local/supervisor.js";
import { LLAMA_CPP, openBackend, opener } from "./backend.js";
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
