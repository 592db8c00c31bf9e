// The real Vulkan backend, on Mesa's software driver, which llama.cpp uses only when it is named.
import { existsSync, readdirSync } from "node:fs";
import { afterAll, beforeEach, describe, expect, test, vi } from "vitest";
import { packageFile } from "../../../src/base/installation.js";
import { LLAMA_CPP, opener } from "../../../src/engines/llama/backend.js";
import { findBinaries } from "../../../src/engines/llama/binding/binaries.js";
import { checkBackends } from "../../../src/engines/llama/describe-backend.js";
import { openLlamaEngine } from "../../../src/engines/llama/engine.js";
import { Supervisor } from "../../../src/engines/local/supervisor.js";
import { tinyModel } from "../../support/tiny-model.js";
import { pickingContract, pickOnHost } from "../picking-contract.js";

const DRIVERS = "/usr/share/vulkan/icd.d";
const driver = existsSync(DRIVERS) && readdirSync(DRIVERS).find((name) => name.startsWith("lvp_icd"));
const canRun = driver && LLAMA_CPP.isInstalled("vulkan");
if (!canRun) console.warn("Skipping the Vulkan tests: they need Debian's mesa-vulkan-drivers and libvulkan1.");

// Vulkan aborts on a view of a row of logits that starts off its alignment, as the odd vocabulary's do.
const [weights, oddVocabulary] = [tinyModel({ tokens: 320 }), tinyModel()];
const HEAD = "the cat sat on the mat, and the dog lay on the rug. ";

async function answers(options) {
  const notices = [];
  const engine = await openLlamaEngine(
    weights,
    { workers: 1, threads: 1, sequences: 4, context: 256, ...options },
    { onEvent: ({ message }) => notices.push(message) },
  );
  try {
    const ask = (tail) =>
      engine.complete(
        { prompt: { before: "", message: HEAD + tail, after: "", prefill: "" }, maxTokens: 3, stop: [] },
        { group: tail, prefixEnd: HEAD.length },
      );
    const completions = await Promise.all(["one", "two", "six"].map(ask));
    return { completions, notices, usage: engine.usage, settings: engine.info.settings };
  } finally {
    await engine.close();
  }
}

// The driver first compiles each shader, which is slow on a busy machine.
describe.skipIf(!canRun)("on Vulkan", { timeout: 600_000 }, () => {
  beforeEach(() => {
    vi.stubEnv("VK_ICD_FILENAMES", `${DRIVERS}/${driver}`);
    vi.stubEnv("GGML_VK_VISIBLE_DEVICES", "0");
  });

  test.each([5, 2])("%i of 5 layers give the same replies from a copied prefix as alone", async (gpuLayers) => {
    const options = { gpu: "vulkan", tuning: { minCopyTokens: 8, ...(gpuLayers < 5 && { gpuLayers }) } };
    const gpu = await answers(options);
    expect(gpu.notices[0]).toMatch(new RegExp(`^Using vulkan on llvmpipe.*, with ${gpuLayers} of 5 layers`));
    expect(gpu.settings).toMatchObject({ cache: "separate", sequences: 4 });
    // Two of the three prompts start from the first one.
    expect(gpu.usage.reusedTokens).toBeGreaterThan(1.5 * gpu.completions[0].promptTokens);
    expect(gpu.completions).toEqual((await answers({ ...options, plain: true })).completions);
    // The CPU rounds differently, which can tip a random model.
    const cpu = await answers({ gpu: "off" });
    const agreeing = gpu.completions.filter(({ reply }, index) => reply === cpu.completions[index].reply);
    expect(agreeing.length).toBeGreaterThanOrEqual(2);
  });

  const supervisor = new Supervisor({});
  afterAll(() => supervisor.close());
  let opened = null;
  function runnerProcess() {
    const native = { ...LLAMA_CPP, script: packageFile("test/support/runner-worker.js") };
    // As CUDA's fallback is loaded: alone, beside the CPU's backend.
    opened ??= opener(supervisor, native)("vulkan", { DOCOT_GPU_FALLBACK: findBinaries("vulkan").gpuLibraries[0] });
    return opened;
  }

  pickingContract(
    async (logits, wants) => (await runnerProcess()).process.run("pickOnDevice", { backend: "vulkan", logits, wants }),
    pickOnHost,
  );

  test("tokens are picked on the device, and the fit holds for the batch", async () => {
    const { process, hardware } = await runnerProcess();
    expect(hardware.gpus).toHaveLength(1);
    const cache = { shared: false, cells: 1024, sequenceIds: 4, flashAttention: true, cacheType: "F16" };
    const run = (task, { path }, batchSize, gpuLayers = 5) =>
      process.run(task, { backend: "vulkan", path, context: { ...cache, threads: 1, gpuLayers, batchSize } });

    for (const gpuLayers of [5, 2]) {
      const { outputs, fetchedBytes, computeBytes } = await run("onePass", oddVocabulary, 1024, gpuLayers);
      expect(outputs).toEqual(Array(4).fill({ token: expect.any(Number) }));
      expect(fetchedBytes).toBe(4 * 8);
      expect(computeBytes).toBeGreaterThan(0);
      expect((await run("measure", oddVocabulary, 1024, gpuLayers)).bytes).toBeGreaterThanOrEqual(computeBytes);
      expect((await run("measure", oddVocabulary, 256, gpuLayers)).bytes).toBeLessThan(computeBytes);
    }
  });

  test("doctor's check runs a kernel, and says why where there is no driver", async () => {
    const check = async (...backends) =>
      (await checkBackends({ ...LLAMA_CPP, isInstalled: (backend) => backends.includes(backend) })).filter(
        ({ backend }) => backends.includes(backend),
      );
    expect(await check("cpu", "vulkan")).toMatchObject([
      { backend: "cpu", works: true },
      { backend: "vulkan", works: true, gpus: [expect.stringContaining("llvmpipe")] },
    ]);
    vi.stubEnv("GGML_VK_VISIBLE_DEVICES", undefined);
    expect(await check("vulkan")).toMatchObject([
      { works: false, reason: expect.stringMatching(/^No GPU has a Vulkan/) },
    ]);
  });
});
