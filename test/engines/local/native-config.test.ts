import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { chooseConfig, wantedBackend } from "../../../src/engines/local/choose-config.js";
import { BACKENDS, nativeConfig } from "../../../src/engines/local/native-config.js";
import { saveNativeConfig } from "../../../src/engines/local/saved-config.js";
import { temporaryFolder, useEmptyCache } from "../../support/folders.js";

const numerics = { engine: "llama.cpp", backend: "cpu", device: "AVX2" };
const info = { weightsSha256: "abc", numerics };

function choose(options, target = {}, flashPays = false) {
  const notices = [];
  const config = chooseConfig(
    { weightsSha256: "abc", ...numerics, ...target },
    options,
    (text) => notices.push(text),
    flashPays,
  );
  return { ...config, said: notices.join("\n") };
}

function fileWith(config) {
  const file = join(temporaryFolder(), "config.json");
  writeFileSync(file, JSON.stringify(config));
  return file;
}

beforeEach(() => void useEmptyCache());

test.each(BACKENDS)("the %s profile is its backend's default, and insists on it when named", (backend) => {
  expect(choose({}, { backend })).toMatchObject({
    ...nativeConfig(backend),
    flashAttention: backend !== "cpu",
    backend,
    said: "",
  });
  expect(wantedBackend({ nativeConfig: backend })).toBe(backend);
});

test("a file is laid over the profile, and the tuning over both", () => {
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
  expect(() => choose({ nativeConfig: "cdua" })).toThrow("neither a profile nor a file. Use cpu, cuda");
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
  saveNativeConfig(info, { batchSize: 64, flashAttention: true, cacheType: "Q8_0", drafts: true });
  const kept = { gpuLayers: 0, flashAttention: false, cacheType: "F32" };
  const recorded = { ...numerics, ...kept };
  expect(choose({ recorded })).toMatchObject({ ...kept, drafts: false, batchSize: 64 });
  expect(choose({ recorded }).said).toContain("Keeping flashAttention false, cacheType F32, drafts false");
  expect(choose({ recorded, nativeConfig: "cpu" }).cacheType).toBe("F16");
});

test("flash attention is on where it pays, but not for a folder that was run without it", () => {
  const small = (options) => choose(options, {}, true);
  expect(small({})).toMatchObject({ flashAttention: true, drafts: true });
  const recorded = { ...numerics, gpuLayers: 0, flashAttention: false, cacheType: "F16" };
  expect(small({ recorded })).toMatchObject({ flashAttention: false, drafts: false });
  // Drafts change no reply there, so the folder does not record them.
  expect(small({ recorded: { ...recorded, flashAttention: true } })).toMatchObject({ drafts: true, said: "" });
});
