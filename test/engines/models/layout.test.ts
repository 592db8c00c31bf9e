import { cpSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { savedIn, whyNotWhole } from "../../../src/engines/models/saving.js";
import { checkpointsIn } from "../../../src/engines/models/trainer.js";
import { modelsOf } from "../../../src/run/models.js";
import { writeAdapter } from "../../support/adapter.js";
import { writeCheckpoint } from "../../support/checkpoint.js";
import { writeFiles } from "../../support/checkpoint-files.js";
import { safetensors } from "../../support/checkpoint-tensors.js";
import { temporaryFolder, useEmptyCache } from "../../support/folders.js";
import { resolve } from "../../support/hub-server.js";

// Every test has the same base, which is converted once.
const CACHE = mkdtempSync(join(tmpdir(), "docot-test-"));
afterAll(() => rmSync(CACHE, { recursive: true }));

const TEMPLATE = { "chat_template.jinja": "{{ messages }}" };
const renamed = (tensors, rename) => Object.entries(tensors).map(([name, tensor]) => [rename(name), tensor]);
const lineUp = (model) => modelsOf([model], {}, {});
const hashOf = async (model) => (await model.prepare()).weightsSha256;

function put(folder, files) {
  for (const name of Object.keys(files)) mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFiles(folder, files);
}

/** A whole model and an adapter on it, as `save_pretrained` leaves them, and an empty output folder. */
function saved() {
  useEmptyCache();
  vi.stubEnv("DOCOT_HOME", CACHE);
  const [whole, adapter, out] = [temporaryFolder(), temporaryFolder(), join(temporaryFolder(), "out")];
  const { tensors } = writeCheckpoint(whole, { layers: 1 });
  const config = { base_model_name_or_path: whole };
  const matrices = writeAdapter(adapter, tensors, { config });
  const copy = (from, to) => cpSync(from, join(out, to), { recursive: true });
  return { whole, adapter, out, tensors, matrices, copy };
}

test.each(["global_step_#/actor/huggingface", "actor/global_step_#", "global_step_#/huggingface"])(
  "verl's %s stands in step order, and has its step when named alone",
  async (layout) => {
    const { whole, out, copy } = saved();
    for (const step of ["100", "20"]) copy(whole, layout.replace("#", step));
    put(out, { "global_step_10/data.pt": "all that verl leaves", "critic/global_step_5/config.json": {} });
    const models = await lineUp(out);
    const expected = [20, 100].map((step) => ({ name: `out/global_step_${step}`, place: { step, series: out } }));
    expect(models).toMatchObject(expected);
    expect(await hashOf(models[0])).toBe((await resolve(whole)).sha256);
    expect(await lineUp(join(out, layout.replace("#", "20")))).toMatchObject([expected[0]]);
  },
);

test("whole checkpoints take the tokenizer at the top, wait for it, and are converted again if it changes", async () => {
  const { whole, out, copy } = saved();
  copy(whole, "checkpoint-5");
  const [checkpoint, aside] = [join(out, "checkpoint-5"), temporaryFolder()];
  const move = (from, to) => {
    for (const name of ["tokenizer.json", "tokenizer_config.json"]) renameSync(join(from, name), join(to, name));
  };
  move(checkpoint, aside);
  expect(await whyNotWhole(checkpoint, [])).toBe("it lacks a tokenizer");
  move(aside, out);
  const { sha256 } = await resolve(whole);
  expect(await hashOf((await lineUp(out))[0])).toBe(sha256);
  put(out, TEMPLATE);
  expect((await resolve(checkpoint)).sha256).not.toBe(sha256);
});

test("adapters take the chat template at the top, unless they have their own", async () => {
  const { adapter, out, copy } = saved();
  for (const step of [1, 2, 3]) copy(adapter, `checkpoint-${step}`);
  put(out, {
    "tokenizer_config.json": { chat_template: "top" },
    "checkpoint-2/tokenizer_config.json": { eos_token: "<s>" },
    "checkpoint-3/tokenizer_config.json": { chat_template: "own" },
  });
  const adapterAt = async (part) => (await resolve(join(out, part))).adapter;
  expect(await adapterAt("checkpoint-1")).toMatchObject({ templateSource: "top" });
  expect(await adapterAt("checkpoint-2")).toMatchObject({ templateSource: "top", endToken: 263 });
  expect(await adapterAt("checkpoint-3")).toMatchObject({ templateSource: "own" });

  const downloads = temporaryFolder();
  cpSync(adapter, join(downloads, "lora"), { recursive: true });
  put(downloads, TEMPLATE);
  expect((await resolve(join(downloads, "lora"))).adapter.templateSource).toBeUndefined();
});

test("a named adapter is found beside its reference, with the template one folder up", async () => {
  const { adapter, out, tensors, copy } = saved();
  for (const part of ["checkpoint-7/reference", "checkpoint-7/train", "train"]) copy(adapter, part);
  for (const [seed, part] of ["checkpoint-7/reference", "train"].entries())
    put(join(out, part), {
      "adapter_model.safetensors": safetensors(
        Object.entries(writeAdapter(temporaryFolder(), tensors, { seed: seed + 1 })),
        "BF16",
      ),
    });
  const { stamp } = savedIn(checkpointsIn(out)[0].folder);
  for (const folder of [join(out, "checkpoint-7"), out, adapter]) put(folder, TEMPLATE);
  expect(savedIn(checkpointsIn(out)[0].folder).stamp).not.toBe(stamp);

  const [checkpoint, final] = await lineUp(out);
  expect([checkpoint, final]).toMatchObject([{ name: "out/checkpoint-7", place: { step: 7 } }, { name: "out/final" }]);
  expect(await hashOf(checkpoint)).toBe(await hashOf((await lineUp(adapter))[0]));
  expect((await resolve(final.source)).adapter.templateSource).toBe("{{ messages }}");

  copy(adapter, "checkpoint-7/other");
  await expect(lineUp(out)).rejects.toThrow(/several adapters: other, train\. Name one/);
  expect(await lineUp(join(out, "checkpoint-7/other"))).toMatchObject([
    { name: "out/checkpoint-7/other", place: { step: 7 } },
  ]);
});

test("verl's adapter runs in place of its shards, and what its merger makes of them is refused", async () => {
  const { whole, adapter, out, copy } = saved();
  copy(adapter, "global_step_4/actor/lora_adapter");
  put(join(out, "global_step_4/actor"), {
    "model_world_size_2_rank_0.pt": "x",
    "huggingface/chat_template.jinja": "verl",
  });
  expect((await resolve((await lineUp(out))[0].source)).adapter.templateSource).toBe("verl");

  const merged = temporaryFolder();
  cpSync(whole, merged, { recursive: true });
  cpSync(adapter, join(merged, "lora_adapter"), { recursive: true });
  put(merged, {
    "lora_adapter/adapter_config.json": { peft_type: "LORA", lora_alpha: 0, base_model_name_or_path: null },
  });
  await expect(resolve(merged)).rejects.toThrow("as it was before training");
  await expect(resolve(join(merged, "lora_adapter"))).rejects.toThrow("lora_alpha = 0");
});

test("what wrappers add to the names of tensors and classes changes no byte", async () => {
  const { whole, adapter, matrices } = saved();
  const wrapped = temporaryFolder();
  const edit = (parts) => {
    parts.config.architectures = ["FSDPLlamaForCausalLM"];
    parts.tensors = Object.fromEntries(renamed(parts.tensors, (name) => `_orig_mod.${name}`));
  };
  writeCheckpoint(wrapped, { layers: 1, shards: 2, edit });
  expect((await resolve(wrapped)).sha256).toBe((await resolve(whole)).sha256);

  const { sha256 } = (await resolve(adapter)).adapter;
  const hashWith = async (entries) => {
    put(adapter, { "adapter_model.safetensors": safetensors(entries, "BF16") });
    return (await resolve(adapter)).adapter.sha256;
  };
  const called = (name) => renamed(matrices, (key) => key.replace(".weight", `.${name}.weight`));
  const reference = called("ref").map(([name, { shape, values }]) => [name, { shape, values: values.map(() => 0) }]);
  for (const entries of [
    renamed(matrices, (name) => `_orig_mod.${name}`),
    renamed(matrices, (name) => name.replace("model.model.", "model._orig_mod.model.")),
    called("default"),
    [...reference, ...called("policy")],
  ])
    expect(await hashWith(entries)).toBe(sha256);
  await expect(hashWith([...called("a"), ...called("b")])).rejects.toThrow("several adapters in one file: a, b");
});

test.each([
  [
    "global_step_3/actor/model_world_size_8_rank_0.pt",
    /verl.model_merger merge --backend fsdp --local_dir \S*3\/actor /,
  ],
  ["global_step_3/actor/dist_ckpt/__0_0.distcp", /verl.model_merger merge --backend megatron/],
  ["checkpoint-3/zero_to_fp32.py", /DeepSpeed.*python \S*zero_to_fp32.py .* --safe_serialization/],
  ["checkpoint-3/pytorch_model_fsdp_0/__0_0.distcp", /accelerate merge-weights \S*fsdp_0 \S*checkpoint-3"/],
])("%s gets the trainer's own tool named", async (file, message) => {
  const out = temporaryFolder();
  const [part] = file.split("/");
  put(out, { [file]: "x", ...(file.includes("actor") && { [`${part}/actor/huggingface/config.json`]: {} }) });
  await expect(lineUp(out)).rejects.toThrow(message);
  await expect(resolve(join(out, part))).rejects.toThrow(message);
  expect(await whyNotWhole(checkpointsIn(out)[0].folder, [])).toMatch(message);
});
