import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { GGMLQuantizationType, GGUFValueType, gguf } from "@huggingface/gguf";
import { expect, test } from "vitest";
import { openLlamaEngine } from "../../../src/engines/llama/engine.js";
import { convertCheckpoint } from "../../../src/engines/models/convert/convert.js";
import { writeGguf } from "../../../src/engines/models/convert/gguf-writer.js";
import { encodedBytes } from "../../../src/engines/models/convert/quantise.js";
import { presence, roughParameters } from "../../../src/engines/models/listing.js";
import { parseModelReference } from "../../../src/engines/models/reference.js";
import { writeFamily } from "../../support/checkpoint-family.js";
import { writeFiles } from "../../support/checkpoint-files.js";
import { temporaryFolder, useCacheOfKernels } from "../../support/folders.js";
import { digest, resolve, serveHub } from "../../support/hub-server.js";

const partName = (number, quant = "Q8_0") => `m-${quant}-0000${number}-of-00003.gguf`;

/** As llama-gguf-split does: the first part has the metadata, and each has its number and a share of the tensors. */
async function split(whole, folder) {
  const { typedMetadata, tensorInfos, tensorDataOffset } = await gguf(whole, {
    allowLocalFile: true,
    typedMetadata: true,
  });
  const { version, tensor_count, kv_count, ...metadata } = typedMetadata;
  const bytes = readFileSync(whole).subarray(Number(tensorDataOffset));
  const tensors = tensorInfos.map(({ name, shape, dtype, offset }) => {
    const type = GGMLQuantizationType[dtype];
    const length = encodedBytes(type, Number(shape.reduce((a, b) => a * b)));
    return {
      name,
      type,
      shape: shape.map(Number).reverse(),
      data: () => [bytes.subarray(Number(offset)).subarray(0, length)],
    };
  });
  for (const part of [0, 1, 2]) {
    const numbering = {
      "split.no": { value: part, type: GGUFValueType.UINT16 },
      "split.count": { value: 3, type: GGUFValueType.UINT16 },
      "split.tensors.count": { value: tensors.length, type: GGUFValueType.INT32 },
    };
    const share = tensors.filter((_, index) => index % 3 === part);
    const contents = { metadata: { ...(part === 0 && metadata), ...numbering }, tensors: share, quant: "Q8_0" };
    await writeGguf(join(folder, partName(part + 1)), contents, {});
  }
}

async function run(weights) {
  const engine = await openLlamaEngine(weights, { gpu: "off", context: 256, workers: 1, threads: 1, sequences: 1 });
  try {
    const prompt = { before: "", message: "Why the", after: "", prefill: "" };
    const completion = await engine.complete({ prompt, maxTokens: 20, stop: [] }, { group: "", prefixEnd: 0 });
    return { completion, quantisation: engine.info.quantisation, template: engine.info.template };
  } finally {
    await engine.close();
  }
}

test("a split GGUF, given by its last part, replies as the whole does", async () => {
  useCacheOfKernels();
  const folder = temporaryFolder();
  writeFamily(folder, "qwen3");
  const whole = join(folder, "whole.gguf");
  await convertCheckpoint(folder, "Q8_0", whole);
  await split(whole, folder);
  const expected = await run(await resolve(whole));
  expect(expected.completion.replyTokens).toBeGreaterThan(5);
  expect(await run(await resolve(join(folder, partName(3))))).toEqual(expected);
});

const parts = (folder = "", quant = "Q8_0") =>
  Object.fromEntries([1, 2, 3].map((n) => [folder + partName(n, quant), Buffer.from(`GGUF${String(n).repeat(13)}`)]));

test("any part or the folder gives the first part, with a hash and a size of all", async () => {
  useCacheOfKernels();
  const folder = temporaryFolder();
  const inner = join(folder, "Q8_0");
  mkdirSync(inner);
  writeFiles(inner, parts());
  const lines = Object.values(parts()).map((bytes) => Buffer.from(`${digest("sha256", bytes)}\n`));
  const weights = { path: join(inner, partName(1)), sha256: digest("sha256", ...lines) };
  for (const text of [join(inner, partName(1)), join(inner, partName(2)), inner, folder, `${folder}:q8_0`]) {
    const reference = parseModelReference(text);
    expect(await resolve(text)).toEqual(weights);
    expect([await presence(reference), await roughParameters(reference, {})]).toEqual([
      { present: true, bytes: 51 },
      48,
    ]);
  }

  writeFiles(inner, { [partName(3)]: "GGUF changed" });
  expect((await resolve(inner)).sha256).not.toBe(weights.sha256);
  writeFiles(inner, { [partName(3)]: "<html>" });
  await expect(resolve(inner)).rejects.toThrow(`${partName(3)} is not a GGUF file`);
  rmSync(weights.path);
  for (const text of [join(inner, partName(2)), inner])
    await expect(resolve(text)).rejects.toThrow(`lacks ${partName(1)}`);
  expect(await presence(parseModelReference(inner))).toEqual({ present: false });
});

test("a repository's parts are found at its top or in the quantisation's folder", async () => {
  const { [`Q5_K/${partName(2, "Q5_K")}`]: _, ...incomplete } = parts("Q5_K/", "Q5_K");
  const requests = await serveHub({ ...parts("", "Q4_K_M"), ...parts("m-Q8_0/"), ...incomplete });
  const fetched = () => requests.splice(0).flatMap(({ file }) => (file.endsWith(".gguf") ? file : []));
  for (const [suffix, quant] of [
    ["", "Q8_0"],
    [":Q4_K_M", "Q4_K_M"],
  ]) {
    expect(basename((await resolve(`hf:owner/repo${suffix}`)).path)).toBe(partName(1, quant));
    expect(fetched()).toEqual(Object.keys(parts("", quant)));
  }
  await expect(resolve("hf:owner/repo:Q5_K")).rejects.toThrow(`lacks Q5_K/${partName(2, "Q5_K")}`);
  await expect(resolve("hf:owner/repo:Q2_K")).rejects.toThrow(`${partName(1, "Q4_K_M")}, m-Q8_0/, Q5_K/`);
  await resolve("hf:owner/repo", { offline: true });
  expect(fetched()).toEqual([]);
});
