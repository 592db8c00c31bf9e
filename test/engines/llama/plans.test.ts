// The real planner on machines that nobody has here. What llama.cpp would allocate is worked out from its source.
import { readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { packageFile } from "../../../src/base/installation.js";
import { deploy } from "../../../src/engines/llama/deploy.js";

vi.mock("../../../src/base/machine.js", async (real) => ({ ...(await real()), availableMemory: () => 128 * 2 ** 30 }));
vi.stubEnv("CUDA_VISIBLE_DEVICES", undefined);

const GIB = 2 ** 30;
const THINKS = { templateSource: "{{ messages[0].content }}<think>", trainedContext: 40_960 };

function shape(blocks, width, inner, heads, keyHeads, tokens, more = {}) {
  const { head = width / heads, bits = 8.5, tied, ...facts } = more;
  const block = width * (3 * inner + 2 * head * (heads + keyHeads));
  const parameters = blocks * block + (tied ? 1 : 2) * tokens * width;
  const model = {
    weightBytes: (parameters * bits) / 8,
    layerBytes: [tokens * width, ...Array(blocks).fill(block)].map((count) => (count * bits) / 8),
    tokenBytes: blocks * keyHeads * head * 4,
    ...{ stateBytes: 0, matrixTypes: ["Q8_0"], canRewind: true, slidingWindow: 0, trainedContext: 8192, ...facts },
  };
  return { blocks, width, inner, heads, head, tokens, parameters, model };
}

const CATALOGUE = {
  "llama-2-7b": shape(32, 4096, 11_008, 32, 32, 32_000),
  "llama-2-70b": shape(80, 8192, 28_672, 64, 8, 32_000),
  "mistral-7b": shape(32, 4096, 14_336, 32, 8, 32_000),
  "olmo-2-1b": shape(16, 2048, 8192, 16, 16, 100_352),
  "olmo-2-7b": shape(32, 4096, 11_008, 32, 32, 100_352),
  "tulu-3-8b": shape(32, 4096, 14_336, 32, 8, 128_256),
  "qwen3-8b": shape(36, 4096, 12_288, 32, 8, 151_936, THINKS),
  "smollm3-3b": shape(36, 2048, 11_008, 16, 4, 128_256, { ...THINKS, tied: true }),
  "smollm2-135m": shape(30, 576, 1536, 9, 3, 49_152, { tied: true }),
  "smollm2-360m": shape(32, 960, 2560, 15, 5, 49_152, { tied: true }),
  "smollm2-1.7b": shape(24, 2048, 8192, 32, 32, 49_152, { tied: true }),
};
const MODELS = {
  ...CATALOGUE,
  "qwen3-32b-q4": shape(64, 5120, 25_600, 64, 8, 151_936, { ...THINKS, head: 128, bits: 4.82 }),
  "gemma-3-12b": shape(48, 3840, 15_360, 16, 8, 262_208, { head: 256, tied: true, slidingWindow: 1024 }),
  "olmo-3-7b": shape(32, 4096, 11_008, 32, 32, 100_278, { slidingWindow: 4096 }),
};

// Metal offers two thirds of a small Mac's memory, and three quarters of a large one's.
const mac = (gib) => ({ backend: "metal", free: [gib * (gib > 32 ? 3 / 4 : 2 / 3) * GIB] });
const cards = (count, gib, more = {}) => ({ backend: "cuda", free: Array(count).fill((gib - 0.6) * GIB), ...more });
const MACHINES = Object.fromEntries([
  ...[16, 24, 32, 48, 64, 96, 128].map((gib) => [`a Mac of ${gib} GB`, mac(gib)]),
  ...[1, 2, 4].flatMap((count) => [16, 24, 40, 48, 80].map((gib) => [`${count} × ${gib} GB`, cards(count, gib)])),
]);

/** The worst case that `sched_reserve` keeps on a GPU. */
function passBytes({ model, blocks, width, inner, heads, head, tokens }, { backend, free }, context) {
  const { shared, cells, sequenceIds: ids, batchSize, gpuLayers } = context;
  // Pipelining keeps four copies of the inputs: each cache's mask, and its list of cells for each sequence.
  const copies = (model.slidingWindow ? 2 : 1) * (free.length > 1 && gpuLayers > blocks ? 4 : 1);
  const inputs = copies * (shared ? cells * (2 * batchSize + 4 * ids) : (cells / ids) * 2 * batchSize);
  const usual = 4 * batchSize * (3 * inner + 4 * width) + inputs + 4 * 2 * ids * tokens;
  if (backend !== "metal") return usual;
  // ggml_metal_op_flash_attn_ext_extra_rows, _kv_f16 and _tmp
  const gathered = (cells * (1 + (shared ? ids : 0)) * model.tokenBytes) / blocks;
  return usual + gathered + 4 * Math.min(batchSize, 32 * ids) * heads * 32 * (head + 2);
}

/** The plan, and what stays free on each GPU of a process once it is loaded. */
async function planOf(name, machine) {
  const options = { nativeConfig: machine.backend, maxTokens: 1024, thinkingTokens: 8192 };
  const { model, blocks } = MODELS[name];
  let measurements = 0;
  function opened(free) {
    const freeVram = free.reduce((a, b) => a + b);
    const { backend } = machine;
    const seen = { backend, gpus: free.map(() => "GPU"), freeOnEach: free, freeVram, mathCores: 1, cpuFeatures: "" };
    const run = async (_, { context }) => {
      measurements++;
      const bytes = passBytes(MODELS[name], { backend, free }, context);
      return { bytes, attendToAll: context.shared && Boolean(machine.beforeTuring) };
    };
    return { hardware: { ...seen, unifiedVram: backend === "metal" ? freeVram : 0 }, process: { run, kill() {} } };
  }
  const open = async (_, env) => opened(env ? [machine.free[env.CUDA_VISIBLE_DEVICES]] : machine.free);
  const planning = { model, weights: { sha256: "" }, options };
  const { plan, processes } = await deploy(opened(machine.free), open, planning);

  const free = processes.at(-1).hardware.freeOnEach;
  const { context } = plan.worker;
  const { gpuLayers, split = [gpuLayers], cells } = context;
  const layers = model.layerBytes
    .map((bytes, layer) => bytes + (layer > 0 ? (cells * model.tokenBytes) / blocks : 0))
    .slice(0, gpuLayers)
    .reverse();
  const reserve = passBytes(MODELS[name], { ...machine, free }, context);
  const left = split.map((count, gpu) => layers.splice(0, count).reduce((a, b) => a - b, free[gpu] - reserve));
  expect(layers).toEqual([]);
  const isWhole = gpuLayers === blocks + 1;
  return { ...context, ...plan.settings, isWhole, left, processes: processes.length, measurements, plan };
}

test("the table has the shape of each of the catalogue's models", () => {
  const catalogue = JSON.parse(readFileSync(packageFile("models/catalogue.json"), "utf8"));
  for (const [name, { parameters }] of Object.entries(catalogue))
    expect(CATALOGUE[name.replace(/-(chat|base|sft|dpo|instruct)$/, "")].parameters / parameters).toBeCloseTo(1, 2);
});

test.each(Object.keys(MODELS))("%s has all its layers on the GPU wherever its weights fit", async (name) => {
  const { model } = MODELS[name];
  const leastContext = model.templateSource ? 10_240 : 2048;
  for (const [where, machine] of Object.entries(MACHINES)) {
    const plan = await planOf(name, machine);
    const margin = Math.min(1.2 * GIB, 0.08 * machine.free[0]);
    const needed = model.layerBytes.reduce((a, b) => a + b, 1.2 * leastContext * model.tokenBytes);
    if (needed <= machine.free.length * (machine.free[0] - margin)) expect(plan.isWhole, where).toBe(true);
    expect(plan.gpuLayers, where).toBeGreaterThan(0);
    expect(Math.min(...plan.left), where).toBeGreaterThanOrEqual(margin - 1);
    expect(plan.context, where).toBeGreaterThanOrEqual(leastContext);
    expect(plan.cells, where).toBeGreaterThanOrEqual(plan.context);
  }
});

test("a Mac runs a wide batch on a shared cache, and keeps half of what the weights leave", async () => {
  expect(await planOf("smollm2-135m", mac(96))).toMatchObject({ shared: true, sequences: 64, batchSize: 2048 });
  const { sequences, left, measurements } = await planOf("mistral-7b", mac(32));
  expect(sequences).toBeGreaterThan(30);
  expect(left[0]).toBeGreaterThan(7 * GIB);
  expect(measurements).toBeLessThanOrEqual(6);
});

test("width goes before length, and length before a layer", async () => {
  const tight = await planOf("qwen3-32b-q4", cards(1, 24));
  expect(tight).toMatchObject({ isWhole: true, context: 12_288, batchSize: 512 });
  const tighter = await planOf("qwen3-32b-q4", cards(1, 22.7));
  expect(tighter).toMatchObject({ isWhole: true, batchSize: 128 });
  expect(tighter.context).toBeLessThan(12_288);
  expect(tighter.plan.notices[1]).toContain(`a context of only ${tighter.context} tokens`);
});

test("each GPU of a split model keeps its own margin, and the cache takes the rest", async () => {
  const even = await planOf("llama-2-70b", cards(2, 40));
  expect(even).toMatchObject({ isWhole: true, processes: 1, split: [40, 41] });
  expect(Math.min(...even.left)).toBeLessThan(1.4 * GIB);
  const uneven = await planOf("llama-2-70b", { backend: "cuda", free: [20 * GIB, 60 * GIB] });
  expect(uneven.isWhole).toBe(true);
  expect(Math.min(...uneven.left)).toBeGreaterThan(1.19 * GIB);
});

test("GPUs that each barely hold the model share one copy", async () => {
  expect(await planOf("qwen3-32b-q4", cards(2, 24))).toMatchObject({ processes: 1, context: 12_288 });
  expect(await planOf("qwen3-32b-q4", cards(2, 48))).toMatchObject({ processes: 2 });
});

test("sliding-window models share the cache, with twins if a sequence can outgrow the window", async () => {
  const [gemma, olmo] = [await planOf("gemma-3-12b", cards(1, 24)), await planOf("olmo-3-7b", cards(1, 24))];
  expect(gemma).toMatchObject({ shared: true, sequences: 128, sequenceIds: 256 });
  expect(gemma.plan.worker.batcher.layout).toMatchObject({ ids: 128, window: 1024 });
  expect(olmo).toMatchObject({ shared: true, sequences: 256 });
});

test("before Turing, each sequence has a cache of its own", async () => {
  const plan = await planOf("mistral-7b", cards(1, 32, { beforeTuring: true }));
  expect(plan).toMatchObject({ shared: false, isWhole: true, cells: plan.sequences * 4096 });
  expect(plan.sequences).toBeGreaterThan(40);
});
