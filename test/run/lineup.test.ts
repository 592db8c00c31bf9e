import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compareRuns } from "../../src/analysis/compare/compare.js";
import { modelsOf } from "../../src/run/models.js";
import { parseSpec } from "../../src/run/spec/spec.js";
import { readSpecFile } from "../../src/run/spec/spec-file.js";
import { readManifest } from "../../src/store/manifest-file.js";
import { forecast } from "../../src/tools/forecast/forecast.js";
import { writeFiles } from "../support/checkpoint-files.js";
import { safetensors } from "../support/checkpoint-tensors.js";
import { temporaryFolder, useEmptyCache } from "../support/folders.js";
import { ANSWERERS, runScripted, scriptedModel, scriptFor } from "../support/scripted.js";

const adapterAt = (step) => ({
  "adapter_config.json": {},
  "adapter_model.safetensors": safetensors([["a", { shape: [1], values: Float32Array.of(step) }]], "F32"),
});

function trainerFolder(steps, atTop = {}, root = temporaryFolder(), more = (_step) => ({})) {
  const folder = join(root, "sft");
  for (const step of steps) {
    mkdirSync(join(folder, `checkpoint-${step}`), { recursive: true });
    writeFiles(join(folder, `checkpoint-${step}`), { ...adapterAt(step), ...more(step) });
  }
  writeFiles(folder, atTop);
  return folder;
}

async function linedUp(models, settings = {}, options = {}) {
  useEmptyCache();
  const spec = parseSpec({ models, tasks: "addition:2", ...settings });
  return (await modelsOf(spec.models, spec, options)).map(({ name, place }) => ({ name, ...place }));
}
const namesOf = async (models, settings = {}) => (await linedUp(models, settings)).map(({ name }) => name);

test("a Trainer's folder stands for its checkpoints by step, and --every keeps the last", async () => {
  const series = trainerFolder([130, 100, 50, 75, 25]);
  expect(await linedUp(series)).toEqual(
    [25, 50, 75, 100, 130].map((step) => ({ name: `sft/checkpoint-${step}`, step, series })),
  );
  expect(await namesOf(`${series}:f16`, { every: 2 })).toEqual(
    [50, 100, 130].map((step) => `sft/checkpoint-${step}:F16`),
  );
  expect(await linedUp(join(series, "checkpoint-50"))).toEqual([{ name: "checkpoint-50", step: 50, series }]);
  expect(new Set(await namesOf([series, trainerFolder([25])])).size).toBe(6);
});

const bySteps = () => `{"epoch": 2.0, "log_history": [{"epoch": 0.5, "loss": NaN}], "save_steps": 100}`;
const byEpochs = (step) => ({ epoch: step / 37, save_steps: 500 });

test.each([
  ["nothing but the steps", [200, 300, 400, 500, 600, 650], undefined, [200, 400, 600, 650]],
  ["nothing but the steps", [100, 400, 500, 600, 650], undefined, [400, 600, 650]],
  ["save_steps", [600, 650], bySteps, [600, 650]],
  ["save_steps", [200, 600, 700], bySteps, [200, 600, 700]],
  ["the epoch", [74, 148, 185], byEpochs, [74, 148, 185]],
  ["the epoch", [111, 185], byEpochs, [185]],
])("--every 2 counts the deleted checkpoints, from %s: %j", async (_, steps, state, picked) => {
  const series = trainerFolder(steps, {}, undefined, (step) => state && { "trainer_state.json": state(step) });
  expect((await linedUp(series, { every: 2 })).map(({ step }) => step)).toEqual(picked);
});

const tensors = adapterAt(3)["adapter_model.safetensors"];
const firstShard = { "config.json": {}, "model-00001-of-00002.safetensors": tensors };
const weight_map = { a: "model-00001-of-00002.safetensors", b: "model-00002-of-00002.safetensors" };

test.each([
  ["it has no weights", {}],
  ["it has no weights", { "config.json": {}, "training_args.bin": "x" }],
  ["its adapter_model.safetensors is cut short", { ...adapterAt(3), "adapter_model.safetensors": "" }],
  ["its adapter_model.safetensors is cut short", { "adapter_model.safetensors": tensors.subarray(0, 20) }],
  ["its adapter_model.safetensors is cut short", { "adapter_model.safetensors": tensors.subarray(0, -1) }],
  ["it lacks adapter_config.json", { "adapter_model.safetensors": tensors }],
  ["its tokenizer.json is cut short", { ...adapterAt(3), "tokenizer.json": '{"model": ' }],
  ["it lacks chat_template.jinja", adapterAt(3)],
  ["it lacks model.safetensors.index.json", firstShard],
  [`it lacks ${weight_map.b}`, { ...firstShard, "model.safetensors.index.json": { weight_map } }],
])("a checkpoint that is being written is left out, since %s (%#)", async (reason, files) => {
  const series = trainerFolder([1], {}, undefined, () => ({ "chat_template.jinja": "x" }));
  const [folder, notices] = [join(series, "checkpoint-2"), []];
  mkdirSync(folder);
  writeFiles(folder, files);
  const models = await linedUp(series, {}, { onEvent: ({ message }) => notices.push(message) });
  expect(models.map(({ step }) => step)).toEqual([1]);
  expect(notices[0]).toContain(`${folder} is left out, since ${reason}.`);
});

test("a folder with no whole checkpoint is refused, with a pointer to --watch", async () => {
  const series = trainerFolder([1]);
  rmSync(join(series, "checkpoint-1", "adapter_model.safetensors"));
  await expect(linedUp(series)).rejects.toThrow("has no whole checkpoint yet. `docot run --watch`");
});

test("the model at the top of a Trainer's folder is run once", async () => {
  expect(await namesOf(trainerFolder([1, 2], adapterAt(2)))).toHaveLength(2);
  const later = trainerFolder([1, 2], { ...adapterAt(3), "trainer_state.json": { global_step: 3 } });
  expect((await linedUp(later)).at(-1)).toEqual({ name: "sft/final", step: 3, series: later });
  expect(await namesOf(join(later, "adapter_model.safetensors"))).toEqual(["sft"]);
  const whole = trainerFolder([1], {
    "config.json": {},
    "tokenizer.json": {},
    "model.safetensors": adapterAt(3)["adapter_model.safetensors"],
  });
  expect(await namesOf(whole)).toEqual(["sft"]);
  expect(await namesOf(whole, { every: 1 })).toEqual(["sft/checkpoint-1", "sft/final"]);
});

test("labels, stages and steps come from the user, else from the catalogue or the revision", async () => {
  const server = { model: { url: "http://127.0.0.1:9/v1#m" }, label: "Served", stage: "DPO", step: 7 };
  expect(await linedUp(["Tuned=smollm2-135m-instruct", "hf:a/b@stage1-step500-tokens3B", server])).toEqual([
    { name: "Tuned", label: "Tuned", stage: "instruct", series: "smollm2-135m" },
    { name: "b", step: 500, series: "hf:a/b" },
    { name: "Served", label: "Served", stage: "dpo", step: 7 },
  ]);
  expect((await linedUp("olmo-2-7b")).map(({ stage }) => stage)).toEqual(["base", "sft", "dpo", "instruct"]);
  await expect(linedUp(["A=hf:a/b", "A=hf:a/c"])).rejects.toThrow('Two models are both called "A"');
});

test("in an experiment file, a labelled path starts from the file, and a path with = stays one", () => {
  const root = temporaryFolder();
  const model = trainerFolder([1], {}, root);
  mkdirSync(join(root, "lr=3"));
  writeFiles(root, { "e.yaml": "models: [SFT=sft, lr=3, {model: sft, base: lr=3}, ./to-come]" });
  const other = join(root, "lr=3");
  expect(readSpecFile(join(root, "e.yaml")).values.models).toEqual([
    { label: "SFT", model },
    other,
    { model, base: other },
    join(root, "to-come"),
  ]);
});

test("the latest command's order holds, and models that it leaves out stay where they were", async () => {
  const out = temporaryFolder();
  const model = (name, place = {}) => ({ ...scriptedModel(name, scriptFor(ANSWERERS.isolated)), place });
  async function rowsAfter(...models) {
    await runScripted(models, { out, items: 2, arms: ["control"] });
    return compareRuns([out]).tables[0].rows;
  }
  expect(await rowsAfter(model("m-instruct"), model("m-dpo"))).toEqual(["m-instruct", "m-dpo"]);
  const names = ["m-sft", "m-dpo", "m-instruct"];
  expect(await rowsAfter(...names.map((name) => model(name)))).toEqual(names);
  expect(await rowsAfter(model("m-sft"), model("m-instruct", { label: "Final", step: 9 }))).toHaveLength(3);
  expect(readManifest(out).models).toMatchObject([
    { name: "m-sft" },
    {},
    { name: "m-instruct", label: "Final", step: 9 },
  ]);
});

test("a dry run refuses a family that cannot be converted, also as an adapter's base", async () => {
  useEmptyCache();
  const [base, adapter] = [temporaryFolder(), temporaryFolder()];
  writeFiles(base, { "config.json": { model_type: "phi3" }, "model.safetensors": "" });
  const config = { peft_type: "LORA", base_model_name_or_path: base };
  writeFiles(adapter, { "adapter_config.json": config, "adapter_model.safetensors": "" });
  for (const models of [base, adapter]) {
    const spec = parseSpec({ models, tasks: "addition:2", items: 1, out: temporaryFolder() });
    await expect(forecast(spec)).rejects.toThrow('model_type = "phi3"');
  }
});
