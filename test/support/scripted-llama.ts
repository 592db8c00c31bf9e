import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { packageFile } from "../../src/base/installation.js";
import { openLlamaEngine } from "../../src/engines/llama/engine.js";
import { useCacheOfKernels } from "./folders.js";

/** The real engine and processes, on the machine that scripted-llama-worker.js makes up. */
export async function openScripted(machine, options = {}, { env = {}, signal = undefined, onPath = (_) => {} } = {}) {
  const path = join(useCacheOfKernels(), "machine.json");
  onPath(path);
  writeFileSync(path, JSON.stringify(machine));
  const variables = {
    SCRIPTED_MACHINE: path,
    CUDA_VISIBLE_DEVICES: undefined,
    GGML_VK_VISIBLE_DEVICES: undefined,
    ...env,
  };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);

  const notices = [];
  const engine = await openLlamaEngine(
    { path, sha256: "scripted" },
    { workers: 1, threads: 1, sequences: 1, ...options },
    { onEvent: ({ message }) => notices.push(message), signal },
    {
      script: packageFile("test/support/scripted-llama-worker.js"),
      mayHaveGpu: () => "gpus" in machine,
      isInstalled: (backend) => backend === machine.backend,
      fallbacks: (backend) => (backend === "cuda" && machine.fallbacks) || [],
      openVocabulary: () => ({
        vocabulary: { template: null, tokenize: ({ message }) => [...Buffer.from(message)] },
        close() {},
      }),
    },
  );
  onTestFinished(() => engine.close());

  let groups = 0;
  async function ask(message = "?", maxTokens = 1) {
    const prompt = { before: "", message, after: "", prefill: "" };
    const result = await engine.complete({ prompt, maxTokens, stop: [] }, { group: `${groups++}`, prefixEnd: 0 });
    return result.status === "complete" ? JSON.parse(result.reply) : result;
  }
  return { engine, ask, notices, path };
}
