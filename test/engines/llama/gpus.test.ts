import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { OutOfMemory } from "../../../src/base/errors.js";
import { temporaryFolder } from "../../support/folders.js";
import { openScripted } from "../../support/scripted-llama.js";

const big = (more = {}) => ({ name: "Big", gib: 80, ...more });
const small = { name: "Small", gib: 16 };
const cuda = (...gpus) => ({ backend: "cuda", gpus });
const recordedOn = (device, gpuLayers = 32) => ({ engine: "llama.cpp", backend: "cuda", device, gpuLayers });

async function devicesUsed(ask) {
  const replies = await Promise.all(Array.from({ length: 8 }, () => ask()));
  return [...new Set(replies.map(({ shown }) => shown))].sort();
}

test("auto takes the GPU and says so, and one GPU has the numerics of several", async () => {
  const one = await openScripted(cuda(big()));
  expect(one.notices).toEqual(["Using cuda on Big, with 32 of 32 layers."]);
  // The order is part of every trial's key.
  expect(JSON.stringify(one.engine.info.numerics)).toBe(
    '{"engine":"llama.cpp","version":"scripted","backend":"cuda","device":"Big","gpuLayers":32,"flashAttention":true,"cacheType":"F16"}',
  );

  const machine = cuda(big({ uuid: "GPU-a" }), big({ uuid: "GPU-b" }), big({ uuid: "GPU-c" }));
  const two = await openScripted(machine, {}, { env: { CUDA_VISIBLE_DEVICES: "GPU-c,GPU-a" } });
  expect(await devicesUsed(two.ask)).toEqual(["GPU-a", "GPU-c"]);
  expect(two.engine.info.numerics).toEqual(one.engine.info.numerics);
  expect(two.engine.capacity).toBe(2 * one.engine.capacity);
  expect((await two.engine.memory()).vramBytes).toBe(16 * 2 ** 30);
});

test("a GPU of another kind, or one that is full, is left out by name", async () => {
  const { ask, notices } = await openScripted(cuda(small, big(), big({ gib: 2 })));
  expect(await devicesUsed(ask)).toEqual(["1"]);
  expect(notices[0]).toMatch(/on Big, with 32 of 32 layers\. Left out.*: Small and Big\.$/);
});

test("a folder keeps its kind of GPU, its layers and its spelling", async () => {
  const { ask, engine } = await openScripted(cuda(small, big()), { recorded: recordedOn("Small, Small", 20) });
  expect(await ask()).toMatchObject({ shown: "0", gpuLayers: 20 });
  expect(engine.info.numerics).toMatchObject({ device: "Small, Small", gpuLayers: 20 });
});

test("Vulkan's own numbering is probed", async () => {
  const gpus = [{ name: "llvmpipe", gib: 500, hidden: true }, big(), big()];
  expect(await devicesUsed((await openScripted({ backend: "vulkan", gpus })).ask)).toEqual(["1", "2"]);
});

test("a model too large for one GPU is spread over all in one process", async () => {
  const { ask, engine, notices } = await openScripted({ ...cuda(small, small), modelGib: 24 });
  expect(await devicesUsed(ask)).toEqual([undefined]);
  expect(engine.info.numerics).toMatchObject({ device: "Small", gpuLayers: 32 });
  expect((await ask()).split).toEqual([16, 16]);
  expect(notices[0]).toContain("2 × Small, which share one copy");
});

test("the layers that fit stay the same after a restart", async () => {
  const { ask, notices, path } = await openScripted({ ...cuda(small), modelGib: 32 });
  expect(notices[0]).toContain("14 of 32 layers. The other layers run on the CPU");
  writeFileSync(`${path}.busy`, "");
  process.kill((await ask()).pid, "SIGKILL");
  await vi.waitUntil(() => notices.length > 1, { timeout: 60_000 });
  expect((await ask()).gpuLayers).toBe(14);
});

const MISTRAL = { modelGib: 7.2, tokenBytes: 2 ** 17, rowBytes: 2 ** 18 };

test("the cache takes what the weights and the real batch leave, and the run says if that limits it", async () => {
  const { ask, notices } = await openScripted({ ...cuda(small), ...MISTRAL }, { sequences: undefined });
  // 16 GiB, less a margin of 1.2, the weights, and 0.5 for a pass of 2,048 rows.
  expect(await ask()).toMatchObject({ shared: true, gpuLayers: 32, cells: 58_112 });
  await Promise.all([ask("crowd"), ask("crowd")]);
  expect(notices.slice(1)).toEqual([
    expect.stringMatching(/^Memory, and not the settings.* 7 sequences.* 58,112 tokens/),
  ]);
});

test("on Vulkan each sequence has a cache of its own", async () => {
  const { engine, notices } = await openScripted(
    { backend: "vulkan", gpus: [small], ...MISTRAL },
    { sequences: undefined },
  );
  expect(engine.info.settings).toMatchObject({ cache: "separate", sequences: 14 });
  expect(notices[1]).toMatch(/^Memory, and not the settings.* 14 sequences/);
});

test("minCopyTokens in the user's own config gets one notice where the cache is shared", async () => {
  const file = join(temporaryFolder(), "mine.json");
  writeFileSync(file, '{"minCopyTokens": 64}');
  const about = async (backend, nativeConfig) =>
    (await openScripted({ backend, gpus: [big()] }, { nativeConfig })).notices.filter((text) => /minCopy/.test(text));
  expect(await about("cuda", file)).toHaveLength(1);
  expect([...(await about("cuda", "cuda")), ...(await about("vulkan", file))]).toEqual([]);
});

test("auto says when a GPU is of no use, and off does not look", async () => {
  const fallen = await openScripted({ backend: "vulkan", gpus: [], modelGib: 0.1 });
  expect([fallen.engine.info.numerics.backend, fallen.notices]).toEqual([
    "cpu",
    [expect.stringContaining("runs on the CPU")],
  ]);
  const off = await openScripted({ ...cuda(big()), modelGib: 0.1 }, { gpu: "off" });
  expect([off.engine.info.numerics.backend, off.notices]).toEqual(["cpu", []]);
});

test("a build whose kernels do not start gives way to its fallback, after a restart too", async () => {
  const { ask, notices } = await openScripted({ ...cuda(big()), oldDriver: true, fallbacks: ["cuda-12"] });
  process.kill((await ask()).pid, "SIGKILL");
  await vi.waitUntil(() => notices.length > 1, { timeout: 60_000 });
  expect(await ask()).toMatchObject({ fallback: "cuda-12", gpuLayers: 32 });
});

test.each([
  [{ ...cuda(big()), oldDriver: true }, { gpu: "cuda" }, "finds none for cuda. NVIDIA's driver is too old."],
  [{}, { gpu: "on" }, "--gpu on asks for a GPU, but llama.cpp finds none."],
  [
    cuda(big()),
    { nativeConfig: "vulkan" },
    "--native-config vulkan asks for a GPU, but llama.cpp finds none for vulkan",
  ],
  [cuda(big()), { gpu: "cuda", tuning: { gpuLayers: 0 } }, '"gpuLayers" is 0'],
])("on %j, %j is an error", async (machine, options, message) => {
  await expect(openScripted(machine, options)).rejects.toThrow(message);
});

test.each([
  [{ modelGib: 100_000 }, "The model needs about"],
  [cuda(big({ gib: 0.1 })), "no layer fits on Big"],
  [{ ...cuda(big()), onLoad: "full" }, "cudaMalloc failed: out of memory"],
  [{ modelGib: 0.01, onLoad: "kill" }, "killed by SIGKILL"],
])("%j is out of memory", async (machine, message) => {
  const error = await openScripted(machine, { gpu: machine.gpus ? "on" : "off" }).catch((error) => error);
  expect(error).toBeInstanceOf(OutOfMemory);
  expect(error.message).toContain(message);
});
