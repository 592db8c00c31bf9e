import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openOnnxEngine } from "../../../src/engines/onnx/engine.js";
import { resolveOnnx } from "../../../src/engines/onnx/resolve.js";
import { readReport, readTrials } from "../../../src/index.js";
import { modelsOf } from "../../../src/run/models.js";
import { runExperiment } from "../../../src/run/run.js";
import { parseSpec } from "../../../src/run/spec/spec.js";
import { writeCheckpoint } from "../../support/checkpoint.js";
import { temporaryFolder, useEmptyCache } from "../../support/folders.js";
import { engineContract } from "../contract.js";
import { realExport } from "./real-export.js";

engineContract(
  "ONNX",
  async ({ skip }) => openOnnxEngine(await resolveOnnx(realExport(skip)), { workers: 1, threads: 1, context: 256 }),
  { trained: true },
);

async function experiment(folder, settings) {
  const design = { tasks: ["addition:2"], items: 1, arms: ["repeat", "bias"], maxTokens: 10 };
  const spec = parseSpec({ models: [`onnx:${folder}`], ...design, threads: 1, ...settings, out: temporaryFolder() });
  const [model] = await modelsOf(spec.models, spec, {});
  const engine = await (await model.prepare())();
  await runExperiment(spec, {}, [{ ...model, prepare: async () => async () => engine }]);
  return { trials: [...readTrials(spec.out)], report: readReport(spec.out), engine };
}

test("an experiment gets the same replies batched and reused as in plain mode", { timeout: 300_000 }, async ({
  skip,
}) => {
  const folder = realExport(skip);
  const tuned = await experiment(folder, { workers: 2 });
  const plain = await experiment(folder, { plain: true });

  expect(tuned.trials.map(({ arm }) => arm).sort()).toEqual(["bias", "control", "cot", "repeat"]);
  for (const { reply } of tuned.trials) expect(reply).toMatch(/\w/);
  expect(tuned.trials).toEqual(plain.trials);
  expect(tuned.report.cells[0].contrasts.repeat).toMatchObject({ pairs: 1, changed: 0 });

  expect(tuned.engine.info).toMatchObject({ quantisation: "fp32", numerics: plain.engine.info.numerics });
  expect(tuned.engine.info.settings.sequences).toBeGreaterThan(1);
  expect(tuned.engine.usage.evaluatedTokens).toBeLessThan(plain.engine.usage.evaluatedTokens / 2);
  expect(plain.engine.usage.reusedTokens).toBe(0);
});

test("a broken graph gives one line, and leaves the process alive", async () => {
  useEmptyCache();
  const folder = temporaryFolder();
  writeCheckpoint(folder);
  writeFileSync(join(folder, "model.onnx"), "not a graph");
  const opening = openOnnxEngine(await resolveOnnx(folder), { workers: 1, threads: 1 });
  await expect(opening).rejects.toThrow(/^Cannot start onnx:.*model\.onnx.*lower --workers\.$/);
});
