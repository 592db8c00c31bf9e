import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compareRuns } from "../../src/analysis/compare/compare.js";
import { modelsOf } from "../../src/run/models.js";
import { parseSpec } from "../../src/run/spec/spec.js";
import { readSpecFile } from "../../src/run/spec/spec-file.js";
import { readManifest } from "../../src/store/manifest-file.js";
import { forecast } from "../../src/tools/forecast/forecast.js";
import { writeFiles } from "../support/checkpoint-files.js";
import { temporaryFolder, useEmptyCache } from "../support/folders.js";
import { ANSWERERS, runScripted, scriptedModel, scriptFor } from "../support/scripted.js";

function trainerFolder(steps, atTop = {}, root = temporaryFolder()) {
  const folder = join(root, "sft");
  for (const step of steps) {
    mkdirSync(join(folder, `checkpoint-${step}`), { recursive: true });
    writeFiles(join(folder, `checkpoint-${step}`), { "adapter_model.safetensors": `weights at ${step}` });
  }
  writeFiles(folder, atTop);
  return folder;
}

async function linedUp(models, settings = {}) {
  useEmptyCache();
  const spec = parseSpec({ models, tasks: "addition:2", ...settings });
  return (await modelsOf(spec.models, spec, {})).map(({ name, place }) => ({ name, ...place }));
}
const namesOf = async (models, settings = {}) => (await linedUp(models, settings)).map(({ name }) => name);

test("a Trainer's folder stands for its checkpoints by step, and --every keeps the last", async () => {
  const series = trainerFolder([1000, 200, 50, 600, 30]);
  expect(await linedUp(series)).toEqual(
    [30, 50, 200, 600, 1000].map((step) => ({ name: `sft/checkpoint-${step}`, step, series })),
  );
  expect(await namesOf(`${series}:f16`, { every: 2 })).toEqual(
    [50, 600, 1000].map((step) => `sft/checkpoint-${step}:F16`),
  );
  expect(await linedUp(join(series, "checkpoint-50"))).toEqual([{ name: "checkpoint-50", step: 50, series }]);
  expect(new Set(await namesOf([series, trainerFolder([30])])).size).toBe(6);
});

test("the model at the top of a Trainer's folder is run once", async () => {
  expect(await namesOf(trainerFolder([1, 2], { "adapter_model.safetensors": "weights at 2" }))).toHaveLength(2);
  const later = trainerFolder([1, 2], { "adapter_model.safetensors": "x", "trainer_state.json": { global_step: 3 } });
  expect((await linedUp(later)).at(-1)).toEqual({ name: "sft/final", step: 3, series: later });
  expect(await namesOf(join(later, "adapter_model.safetensors"))).toEqual(["sft"]);
  const whole = trainerFolder([1], { "model.safetensors": "x" });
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
  writeFiles(root, { "e.yaml": "models: [SFT=sft, lr=3, {model: sft, base: lr=3}]" });
  const other = join(root, "lr=3");
  expect(readSpecFile(join(root, "e.yaml")).values.models).toEqual([
    { label: "SFT", model },
    other,
    { model, base: other },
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
