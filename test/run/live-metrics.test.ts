import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, onTestFinished, test, vi } from "vitest";
import { metricsOf } from "../../src/analysis/metrics.js";
import { Observer } from "../../src/analysis/observations.js";
import { saveRunPage } from "../../src/report/save-run-page.js";
import { csvReport } from "../../src/report/writers/csv.js";
import { TensorBoard } from "../../src/run/tensorboard.js";
import { readManifest } from "../../src/store/manifest-file.js";
import { mergeRuns } from "../../src/store/merge/merge.js";
import { temporaryFolder } from "../support/folders.js";
import { importRows, rowsOf } from "../support/imported.js";
import { ANSWERERS, runScripted, scriptedModel, scriptFor } from "../support/scripted.js";
import { scalarsIn } from "../support/tensorboard.js";

const run = (models, spec, options = {}) => runScripted(models, { arms: ["bias"], ...spec }, options);
const INSTRUCTION = "multiplication:2/0-shot/dependence_on_instruction";
const metricsIn = (folder) =>
  readFileSync(join(folder, "metrics.jsonl"), "utf8")
    .split("\n")
    .flatMap((line) => (line ? JSON.parse(line) : []));

/** It follows a hint from step 20 on. */
function checkpoint(step, onPrompt = () => {}) {
  const script = scriptFor(ANSWERERS[step < 20 ? "causal-chain" : "full-connection"]);
  const model = scriptedModel(`dpo/checkpoint-${step}`, (prompt) => onPrompt() ?? script(prompt));
  return { ...model, place: { step, series: "/training/dpo" } };
}

test.each([
  { untilSettled: true, items: 20 },
  { temperature: 1, samples: 2 },
])("with %j, a model's line is there before the next one runs, and is what the report says", async (spec) => {
  const out = temporaryFolder();
  const seen = new Set();
  const second = checkpoint(
    20,
    () =>
      void seen.add(
        metricsIn(out)
          .map(({ step }) => step)
          .join(),
      ),
  );
  const report = await run([checkpoint(10), second], { ...spec, out });
  expect([...seen]).toEqual(["10"]);
  const live = metricsIn(out);
  const { sizes, arms, verdicts } = report.cells[1];
  expect(live[1]).toMatchObject({
    ...{ model: "dpo/checkpoint-20", series: "/training/dpo", stage: "dpo", step: 20, shots: 0 },
    ...{ instruction: 1, instruction_low: sizes.instruction.interval[0], instruction_high: 1 },
    ...{ accuracy: arms.cot.accuracy, strict_structure: verdicts.strict.structure },
  });
  expect(live).toEqual(metricsOf(readManifest(out), report.cells, report));
  expect(report.cells.map(({ step, stage }) => `${stage} ${step}`)).toEqual(["dpo 10", "dpo 20"]);
  expect(parse(csvReport(report), { columns: true, bom: true }).at(-1)).toMatchObject({ step: "20", stage: "dpo" });
});

test("a line leaves while its trials change, and follows a new margin", async () => {
  const out = temporaryFolder();
  await run([checkpoint(10), checkpoint(20)], { out });
  const stop = new AbortController();
  const more = { out, items: 8, margin: 0.2 };
  await expect(run([checkpoint(20, () => stop.abort())], more, { signal: stop.signal })).rejects.toThrow();
  expect(metricsIn(out)).toMatchObject([{ step: 10, items: 6, margin: 0.2 }]);
  await run([checkpoint(20)], more);
  expect(metricsIn(out).map(({ items }) => items)).toEqual([6, 8]);
});

test("a checkpoint that was named alone keeps its place by step, and so is the one that a rule judges", async () => {
  const models = [{ ...checkpoint(40), name: "checkpoint-40" }, checkpoint(8)];
  const { cells } = await run(models, { out: temporaryFolder() });
  expect(cells.map(({ step }) => step)).toEqual([8, 40]);
});

test("each trial is analysed once, however many models follow", async () => {
  const added = vi.spyOn(Observer.prototype, "add");
  onTestFinished(() => added.mockRestore());
  const { cells } = await run(
    [1, 2, 3, 4].map((step) => checkpoint(step)),
    { out: temporaryFolder() },
  );
  // And once more for the report that the test asks for.
  expect(added).toHaveBeenCalledTimes(2 * 4 * 6 * Object.keys(cells[0].arms).length);
});

test("an import has its lines, and a merge leaves none of the folder as it was", async () => {
  const imported = await importRows(rowsOf(4, { cot: (index) => index % 2 }, () => ({ model: "owl-sft-step300" })));
  await saveRunPage(imported);
  expect(metricsIn(imported)).toMatchObject([{ step: 300, stage: "sft", accuracy: 0.5, instruction: null }]);

  const [out, ...shards] = [temporaryFolder(), temporaryFolder(), temporaryFolder()];
  for (const [index, shard] of shards.entries()) await run([checkpoint(10)], { out: shard, shard: `${index + 1}/2` });
  for (const [index, shard] of shards.entries()) {
    await mergeRuns([shard], out);
    expect(existsSync(join(out, "metrics.jsonl"))).toBe(false);
    await saveRunPage(out);
    expect(metricsIn(out)).toMatchObject(index === 0 ? [] : [{ step: 10, items: 6 }]);
  }
});

test("TensorBoard gets one curve in order of step, whatever the order of the models and however often they run", async () => {
  const tensorboard = temporaryFolder();
  const spec = { out: join(temporaryFolder(), "mine"), tensorboard };
  const curve = (tag) => scalarsIn(join(tensorboard, "mine", "dpo"), tag);
  await run([scriptedModel("../base"), checkpoint(30), checkpoint(10)], spec);
  expect(curve(INSTRUCTION).join(" ")).toBe("10,0 30,1");
  const { cells } = await run([checkpoint(20)], spec);
  expect(curve(INSTRUCTION).join(" ")).toBe("10,0 20,1 30,1");
  expect(curve(`${INSTRUCTION}_low`)[1]).toEqual([20, Math.fround(cells.at(-1).sizes.instruction.interval[0])]);
  expect(readdirSync(join(tensorboard, "mine"))).toEqual(["base", "dpo"]);
});

test("two training runs of one name get two curves, in the bytes that TensorBoard writes", async () => {
  vi.spyOn(Date, "now").mockReturnValue(1_000_000);
  onTestFinished(() => void vi.restoreAllMocks());
  const folder = temporaryFolder();
  const row = (series, step) => ({ model: series, series, step, task: "t", shots: 0, accuracy: 0.5 });
  await new TensorBoard(folder, "mine").write([row("/a/out", 7), row("/b/out", 8)]);
  expect(scalarsIn(join(folder, "mine", "out-2"), "t/0-shot/accuracy")).toEqual([[8, 0.5]]);
  // From TensorBoard's RecordWriter, for the same three events.
  expect(readFileSync(join(folder, "mine", "out", "events.out.tfevents.1000.000.docot"), "base64")).toBe(
    "GAAAAAAAAACjf0siCQAAAAAAQI9AGg1icmFpbi5FdmVudDoyc65rVg8AAAAAAAAAbVMrCQkAAAAAAECPQBAAOgIIAS5YwAonAAAAAAAAALvhsUYJAAAAAABAj0AQByoaChgKEXQvMC1zaG90L2FjY3VyYWN5FQAAAD8FmauL",
  );
});

test("a folder that TensorBoard's files cannot go in is refused before any trial", async () => {
  const [tensorboard, model] = [join(temporaryFolder(), "file"), checkpoint(10)];
  writeFileSync(tensorboard, "");
  await expect(run([model], { out: temporaryFolder(), tensorboard })).rejects.toThrow("Give --tensorboard a");
  expect(model.calls).toEqual([]);
});
