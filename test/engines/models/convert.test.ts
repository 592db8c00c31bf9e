import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { GGMLQuantizationType, gguf } from "@huggingface/gguf";
import { expect, test } from "vitest";
import { convertCheckpoint } from "../../../src/engines/models/convert/convert.js";
import { fromHalf, toHalf } from "../../../src/engines/models/convert/quantise.js";
import { TOKEN, writeCheckpoint } from "../../support/checkpoint.js";
import { temporaryFolder } from "../../support/folders.js";

async function convert(options = {}, quant = "Q8_0") {
  const folder = temporaryFolder();
  const parts = writeCheckpoint(folder, options);
  const path = join(folder, "out.gguf");
  await convertCheckpoint(folder, quant, path);
  return { parts, bytes: readFileSync(path), ...(await gguf(path, { allowLocalFile: true })) };
}

function rowOf({ tensorInfos, tensorDataOffset, bytes }, name, row) {
  const { offset, dtype, shape } = tensorInfos.find((tensor) => tensor.name === name);
  const data = bytes.subarray(Number(tensorDataOffset + offset));
  return Array.from({ length: Number(shape[0]) }, (_, column) => {
    const index = row * Number(shape[0]) + column;
    if (dtype === GGMLQuantizationType.F16) return fromHalf(data.readUInt16LE(2 * index));
    const block = 34 * Math.floor(index / 32);
    return fromHalf(data.readUInt16LE(block)) * data.readInt8(block + 2 + (index % 32));
  });
}

test("every half survives a round trip, and values between two round to the even one", () => {
  for (let bits = 0; bits < 0x7bff; bits++) {
    const middle = (fromHalf(bits) + fromHalf(bits + 1)) / 2;
    const rounded = [toHalf(fromHalf(bits)), toHalf(-fromHalf(bits)) - 0x8000, toHalf(middle) - (bits % 2)];
    if (rounded.some((each) => each !== bits)) expect(rounded).toEqual([bits, bits, bits]);
  }
  expect([1, -2, 65504, 65520, 2 ** -24].map(toHalf)).toEqual([0x3c00, 0xc000, 0x7bff, 0x7c00, 1]);
});

test("BF16, F16 and F32, sharded or not, give the same file", async () => {
  const { bytes } = await convert();
  for (const options of [{ dtype: "F16", shards: 3 }, { dtype: "F32" }])
    expect((await convert(options)).bytes.equals(bytes)).toBe(true);
});

test("a checkpoint gives the bytes that it always has, since run folders hold the hash", async () => {
  expect(
    createHash("sha256")
      .update((await convert()).bytes)
      .digest("hex"),
  ).toBe("251b8dde44ed8d3dfe566d4b729563ca5ef47099c523292d599b09bdfd976b9c");
});

test.each([
  ["F16", 0],
  ["Q8_0", 0.0023],
])("%s keeps the values, with the rows of each Q and K head interleaved", async (quant, tolerance) => {
  const converted = await convert({}, quant);
  const rows = [
    ["q", 1, 16],
    ["q", 2, 1],
    ["q", 35, 49],
    ["k", 33, 48],
    ["v", 33, 33],
  ];
  for (const [kind, row, sourceRow] of rows) {
    const source = converted.parts.tensors[`model.layers.1.self_attn.${kind}_proj.weight`].values.subarray(
      sourceRow * 128,
    );
    const errors = rowOf(converted, `blk.1.attn_${kind}.weight`, row).map((value, column) =>
      Math.abs(value - source[column]),
    );
    expect(Math.max(...errors)).toBeLessThanOrEqual(tolerance);
  }
});

test("settings are found where newer transformers saves them", async () => {
  const { metadata } = await convert({
    edit({ config, files }) {
      config.rope_parameters = { rope_type: "default", rope_theta: 123456 };
      files["chat_template.jinja"] = "newer";
      files["generation_config.json"] = { eos_token_id: [TOKEN.end, TOKEN.start] };
    },
  });
  expect(metadata).toMatchObject({
    "llama.rope.freq_base": 123456,
    "tokenizer.chat_template": "newer",
    "tokenizer.ggml.eos_token_id": TOKEN.end,
    "tokenizer.ggml.eot_token_id": TOKEN.start,
  });
});

const LLAMA_3_SPLIT = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;

test.each([
  ["gpt-2", (byteLevel) => [byteLevel]],
  [
    "smaug-bpe",
    (byteLevel) => [
      { type: "Split", pattern: { Regex: LLAMA_3_SPLIT }, behavior: "Isolated", invert: false },
      { ...byteLevel, use_regex: false },
    ],
  ],
])("the %s way of splitting text passes the tokenizer check", async (name, steps) => {
  const { metadata } = await convert({
    edit({ tokenizer }) {
      tokenizer.pre_tokenizer.pretokenizers = steps(tokenizer.decoder);
    },
  });
  expect(metadata["tokenizer.ggml.pre"]).toBe(name);
});

test.each([
  ["model_type", ({ config }) => Object.assign(config, { model_type: "gpt2" })],
  ["rope_scaling", ({ config }) => Object.assign(config, { rope_scaling: { type: "linear", factor: 2 } })],
  ["hidden_act", ({ config }) => Object.assign(config, { hidden_act: "gelu" })],
  ["config.json implies", ({ config }) => Object.assign(config, { intermediate_size: 64 })],
  ["lm_head.weight is missing", ({ tensors }) => delete tensors["lm_head.weight"]],
  ["v_head.weight", ({ tensors }) => Object.assign(tensors, { "v_head.weight": tensors["model.norm.weight"] })],
  ["Metaspace", ({ tokenizer }) => Object.assign(tokenizer, { pre_tokenizer: { type: "Metaspace" } })],
  ["different tokens", ({ tokenizer }) => Object.assign(tokenizer, { normalizer: { type: "NFKC" } })],
])("refuses and names llama.cpp's converter: %s", async (reason, edit) => {
  const [folder, output] = [temporaryFolder(), temporaryFolder()];
  writeCheckpoint(folder, { edit });
  await expect(convertCheckpoint(folder, "Q8_0", join(output, "out.gguf"))).rejects.toThrow(
    new RegExp(`${reason}.*convert_hf_to_gguf.py`),
  );
  expect(readdirSync(output)).toEqual([]);
});

test("damaged weights are named", async () => {
  const diverged = ({ tensors }) => tensors["lm_head.weight"].values.fill(Number.NaN, 5, 6);
  await expect(convert({ edit: diverged })).rejects.toThrow(/lm_head.weight .* not numbers/);

  const folder = temporaryFolder();
  writeCheckpoint(folder);
  const file = join(folder, "model.safetensors");
  truncateSync(file, statSync(file).size - 1);
  await expect(convertCheckpoint(folder, "Q8_0", join(folder, "out.gguf"))).rejects.toThrow(
    "not a whole safetensors file",
  );
});
