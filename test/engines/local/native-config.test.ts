import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { chooseConfig, saveNativeConfig, wantedBackend } from "../../../src/engines/local/choose-config.js";
import { BACKENDS, nativeConfig } from "../../../src/engines/local/native-config.js";
import { temporaryFolder, useEmptyCache } from "../../support/folders.js";

const numerics = { engine: "llama.cpp", backend: "cpu", device: "AVX2" };
const info = { weightsSha256: "abc", numerics };

function choose(options, target = {}, automatic = undefined) {
  const notices = [];
  const config = chooseConfig(
    { weightsSha256: "abc", ...numerics, ...target },
    options,
    (text) => notices.push(text),
    automatic,
  );
  return { ...config, said: notices.join("\n") };
}

function fileWith(config) {
  const file = join(temporaryFolder(), "config.json");
  writeFileSync(file, JSON.stringify(config));
  return file;
}

beforeEach(() => void useEmptyCache());

test.each(BACKENDS)("the %s config is its backend's default, and insists on it when named", (backend) => {
  expect(choose({}, { backend })).toMatchObject({
    ...nativeConfig(backend),
    flashAttention: backend !== "cpu",
    backend,
    said: "",
  });
  expect(wantedBackend({ nativeConfig: backend })).toBe(backend);
});

test("a file is laid over the stock config, and the tuning over both", () => {
  const options = { nativeConfig: fileWith({ batchSize: 64, sequences: 3 }), tuning: { sequences: 5 } };
  expect(choose(options)).toMatchObject({ batchSize: 64, sequences: 5, cacheType: "F16" });
});

test.each([
  [{ batchsize: 64 }, /config\.json.*batchsize.*batchSize/],
  [{ batchSize: 60 }, /batchSize.*multiple of 8/],
  [{ cacheType: "Q8_0", flashAttention: false }, /config\.json: a Q8_0 cache needs flash attention/],
  [{ gpuLayers: 4 }, /would run on the CPU/],
  [{ backend: "cuda" }, /config\.json asks for a GPU, but llama.cpp would run this model on the CPU/],
])("%j is refused on a CPU", (config, message) => {
  expect(() => choose({ nativeConfig: fileWith(config) })).toThrow(message);
});

test("flags that cannot be met are refused", () => {
  expect(() => choose({ nativeConfig: "cdua" })).toThrow("neither a backend nor a file. Use cpu, cuda");
  expect(() => choose({ nativeConfig: "cuda", gpu: "off" })).toThrow("is for cuda, which --gpu off rules out");
  expect(() => choose({ gpu: "on" })).toThrow("--gpu on asks for a GPU");
  expect(() => choose({ gpu: "metal" }, { backend: "cuda" })).toThrow("would run this model on cuda");
});

test("a saved config is the default for its weights and hardware alone", () => {
  const file = saveNativeConfig(info, { batchSize: 64, flashAttention: true, reuse: true });
  expect(choose({})).toMatchObject({ batchSize: 64, said: expect.stringContaining(file) });
  for (const stock of [
    choose({ nativeConfig: "cpu" }),
    choose({}, { device: "NEON" }),
    choose({}, { weightsSha256: "d" }),
  ])
    expect(stock).toMatchObject({ ...nativeConfig("cpu"), flashAttention: false, said: "" });
});

test("a run folder keeps its numerics unless a config is named", () => {
  saveNativeConfig(info, { batchSize: 64, flashAttention: true, cacheType: "Q8_0" });
  const kept = { gpuLayers: 0, flashAttention: false, cacheType: "F32" };
  const recorded = { ...numerics, ...kept };
  expect(choose({ recorded })).toMatchObject({ ...kept, batchSize: 64 });
  expect(choose({ recorded }).said).toContain("Keeping flashAttention false, cacheType F32");
  expect(choose({ recorded, nativeConfig: "cpu" }).cacheType).toBe("F16");
});

test.each([undefined, "cpu"])("a folder keeps its kernels where the config %s leaves them open", (nativeConfig) => {
  const large = (recorded) => choose({ recorded, nativeConfig }, {}, { flashAttention: true, tiledPrefill: false });
  expect(large(undefined)).toMatchObject({ flashAttention: true, tiledPrefill: false });
  const recorded = { ...numerics, gpuLayers: 0, flashAttention: true, cacheType: "F16" };
  expect(large(recorded).tiledPrefill).toBe(true);
  expect(large({ ...recorded, tiledPrefill: false })).toMatchObject({ tiledPrefill: false, said: "" });
  expect(large({ ...recorded, flashAttention: false }).flashAttention).toBe(false);
});
