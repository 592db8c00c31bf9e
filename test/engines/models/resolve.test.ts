import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test, vi } from "vitest";
import { parseModelReference } from "../../../src/engines/models/reference.js";
import { writeCheckpoint } from "../../support/checkpoint.js";
import { writeFamily } from "../../support/checkpoint-family.js";
import { temporaryFolder, useEmptyCache } from "../../support/folders.js";
import { breakOff, digest, filesWrittenBy, resolve, serveHub } from "../../support/hub-server.js";

const checkpointFiles = (options) => filesWrittenBy((folder) => writeCheckpoint(folder, options));
const GGUFS = { "m-Q8_0.gguf": Buffer.from(`GGUF${"8".repeat(5000)}`), "m.q4_k_m.gguf": Buffer.from("GGUF file 4") };

test("a checkpoint is downloaded and converted once, and then needs no network", async () => {
  const requests = await serveHub(checkpointFiles({ shards: 2 }));
  const first = await resolve("hf:owner/repo");
  requests.length = 0;
  const events = [];
  expect(await resolve("hf:owner/repo", { onEvent: (event) => events.push(event) })).toEqual(first);
  expect([requests, events]).toEqual([[], []]);
  expect(first.sha256).toBe(digest("sha256", readFileSync(first.path)));
  expect((await resolve("hf:owner/repo:f16")).sha256).not.toBe(first.sha256);
});

test("a checkpoint that cannot be converted is refused before its weights are fetched", async () => {
  const requests = await serveHub(
    checkpointFiles({ edit: ({ config }) => Object.assign(config, { model_type: "mamba" }) }),
  );
  await expect(resolve("hf:owner/repo")).rejects.toThrow("mamba");
  expect(requests.at(-1).file).toBe("config.json");
});

test.each([
  ["different tokens", ({ tokenizer }) => Object.assign(tokenizer, { normalizer: { type: "NFKC" } })],
  ["v_head.weight", ({ tensors }) => Object.assign(tensors, { "v_head.weight": tensors["model.norm.weight"] })],
])("so is one whose other small files show it: %s", async (reason, edit) => {
  const requests = await serveHub(checkpointFiles({ shards: 2, edit }));
  await expect(resolve("hf:owner/repo")).rejects.toThrow(reason);
  expect(requests.filter(({ file }) => file.endsWith(".safetensors"))).toEqual([]);
});

test("a gated model needs HF_TOKEN, and only one copy of its weights is fetched", async () => {
  const requests = await serveHub(
    filesWrittenBy((folder) => writeFamily(folder, "mistral-v0.3")),
    { token: "secret" },
  );
  await expect(resolve("hf:owner/repo")).rejects.toThrow("needs HF_TOKEN");
  vi.stubEnv("HF_TOKEN", "another");
  await expect(resolve("hf:owner/repo")).rejects.toThrow("granted access");
  vi.stubEnv("HF_TOKEN", "secret");
  await resolve("hf:owner/repo");
  const fetched = requests.map(({ file }) => file);
  expect(fetched).toContain("tokenizer.model");
  expect(fetched).not.toContain("consolidated.safetensors");
});

test("the quantisation picks among GGUF files, and errors list the choices", async () => {
  await serveHub(GGUFS);
  expect(basename((await resolve("hf:owner/repo")).path)).toBe("m-Q8_0.gguf");
  expect(basename((await resolve("hf:owner/repo:Q4_K_M")).path)).toBe("m.q4_k_m.gguf");
  await expect(resolve("hf:owner/repo:Q4_K")).rejects.toThrow(/no Q4_K file.*m-Q8_0.gguf, m.q4_k_m.gguf/);
  await expect(resolve("hf:owner/other")).rejects.toThrow(/404.*HF_TOKEN/);
  vi.stubEnv("HF_HUB_OFFLINE", "1");
  await expect(resolve("hf:owner/other")).rejects.toThrow("HF_HUB_OFFLINE is set");
});

test("a broken download goes on where it stopped", async () => {
  const requests = await serveHub(GGUFS, {
    send: (response, bytes, from) => (from ? response.end(bytes) : breakOff(response, bytes)),
  });
  expect(readFileSync((await resolve("hf:owner/repo")).path)).toEqual(GGUFS["m-Q8_0.gguf"]);
  expect(requests.at(-1).range).toBe("bytes=1000-");
});

test("a download with the wrong checksum is never used", async () => {
  await serveHub(GGUFS, { send: (response, bytes) => response.end(Buffer.from(bytes).fill(0, 10, 11)) });
  for (const _ of [1, 2]) await expect(resolve("hf:owner/repo")).rejects.toThrow("wrong checksum");
});

test("a checkpoint saved over an old one is converted anew", async () => {
  useEmptyCache();
  const folder = temporaryFolder();
  writeCheckpoint(folder);
  const before = await resolve(folder);
  writeCheckpoint(folder, { edit: ({ tensors }) => tensors["model.norm.weight"].values.fill(2) });
  expect((await resolve(folder)).sha256).not.toBe(before.sha256);
});

test("what is not a model is refused with the remedy", async () => {
  useEmptyCache();
  const folder = temporaryFolder();
  expect(() => parseModelReference("smolm")).toThrow(/no model "smolm".*smollm2-135m-instruct/);
  await expect(resolve(folder)).rejects.toThrow("neither a GGUF file nor model.safetensors");
  writeFileSync(join(folder, "adapter_config.json"), "{}");
  await expect(resolve(folder)).rejects.toThrow("no adapter_model.safetensors");
  await expect(resolve(join(folder, "adapter_config.json"))).rejects.toThrow("not a GGUF file");
});
