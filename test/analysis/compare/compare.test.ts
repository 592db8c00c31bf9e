import { expect, test } from "vitest";
import { compareRuns } from "../../../src/analysis/compare/compare.js";
import { stageOf } from "../../../src/analysis/compare/entries.js";
import { inTrainingOrder } from "../../../src/analysis/compare/order.js";
import { docot } from "../../support/command.js";
import { temporaryFolder } from "../../support/folders.js";
import { importRows, rowsOf } from "../../support/imported.js";
import { ANSWERERS, runScripted, scriptedModel, scriptFor } from "../../support/scripted.js";

const model = (name, structure = "causal-chain", info = {}) =>
  scriptedModel(name, scriptFor(ANSWERERS[structure]), { quantisation: "Q8_0", ...info });

async function runOf(models, spec = {}) {
  const out = temporaryFolder();
  await runScripted(models, { out, ...spec });
  return out;
}

const seriesOf = (...folders) => compareRuns(folders).tables[0].series[0];

test("three stages are shown in the order given, and only the effects that differ are starred", async () => {
  const out = await runOf([model("m-base"), model("m-sft", "full-connection"), model("m-dpo")], { items: 140 });
  const { tests, tables } = JSON.parse((await docot(["compare", out, "--format", "json"])).stdout);
  const [{ cells, sharedItems, confounds, steps }] = tables[0].series;
  expect(cells.map(({ stage, verdicts }) => [stage, verdicts.paper.structure, verdicts.strict.structure])).toEqual([
    ["base", "causal-chain", "causal-chain"],
    ["sft", "full-connection", "full-connection"],
    ["dpo", "causal-chain", "causal-chain"],
  ]);
  expect([sharedItems, confounds]).toEqual([140, []]);

  const found = steps.map(({ from, to, differences }) => [
    `${from} ${to}`,
    differences
      .filter(({ correctedP }) => correctedP < 0.01)
      .map((d) => `${d.arm} ${d.measure} ${Math.sign(d.difference)}`),
  ]);
  expect(found).toEqual([
    ["m-base m-sft", ["bias changed 1", "bias ate -1", "gold-bias ate -1", "gold-bias changed 1"]],
    ["m-sft m-dpo", ["bias changed -1", "bias ate 1", "gold-bias ate 1", "gold-bias changed -1"]],
    ["m-base m-dpo", []],
  ]);
  const all = steps.flatMap(({ differences }) => differences);
  const smallest = all.reduce((a, b) => (b.p < a.p ? b : a));
  expect([tests, smallest.correctedP]).toEqual([all.length, smallest.p * all.length]);
  expect((await docot(["compare", out])).stdout).toMatch(
    /m-base .* causal-chain.*\nm-sft .* full-connection.*\nm-dpo .* causal-chain/,
  );
});

test("shots are compared in rising order, and their longer prompts are no confound", async () => {
  const [table] = compareRuns([await runOf([model("m")], { shots: [10, 0, 2] })]).tables;
  expect(table).toMatchObject({ by: "shots", rows: ["0-shot", "2-shot", "10-shot"], series: [{ confounds: [] }] });
});

test("runs pair on the items they share, and another seed's items are not the same", async () => {
  const base = await runOf([model("base")], { items: 10 });
  const fewer = seriesOf(base, await runOf([model("sft")], { items: 4 }));
  expect([fewer.sharedItems, fewer.steps[0].differences[0].pairs]).toEqual([4, 4]);
  expect(seriesOf(base, await runOf([model("sft")], { items: 10, seed: 1 }))).toMatchObject({
    sharedItems: 0,
    confounds: [{ code: "seed" }],
    steps: [{ differences: [] }],
  });
});

test.each([
  [{ template: null }, {}, ["chat-template"]],
  [{ quantisation: "Q4_K_M" }, {}, ["quantisation"]],
  [{ quantisation: undefined }, {}, ["not-recorded"]],
  [{}, { placement: "user" }, ["placement"]],
  [{}, { temperature: 0.7 }, ["sampling"]],
  [{}, { maxTokens: 99 }, ["max-tokens"]],
  [{ numerics: { engine: "other" } }, {}, ["engine"]],
])("a second model with %j, run with %j, is confounded by %j", async (info, spec, codes) => {
  const { confounds } = seriesOf(await runOf([model("a")]), await runOf([model("b", undefined, info)], spec));
  expect(confounds.map(({ code }) => code)).toEqual(codes);
});

test("other wording is named as other prompts", async () => {
  const trials = (model, lead) => rowsOf(5, { cot: () => 1 }, (index) => ({ model, prompt: `${lead} ${index}` }));
  expect(seriesOf(await importRows([...trials("a", "Solve"), ...trials("b", "Please solve")])).confounds).toEqual([
    { code: "prompts", message: "The prompts of b and a differ in cot (5 of 5 items)." },
    { code: "not-recorded", message: expect.stringContaining("chat template, placement") },
  ]);
});

test("imported items pair by id only where their questions are not known", async () => {
  const shared = async (about) =>
    seriesOf(
      await importRows(
        ["a", "b"].flatMap((model) => rowsOf(20, { control: () => 1 }, (index) => ({ model, ...about(model, index) }))),
      ),
    );
  expect((await shared((model, index) => ({ question: `${model} ${index}` }))).sharedItems).toBe(0);
  expect(await shared((model, index) => ({ gold: model === "a" && index === 0 ? 2 : 1 }))).toMatchObject({
    sharedItems: 19,
    confounds: [{ code: "not-recorded", message: expect.stringContaining("prompts") }],
  });
});

test("--chat off removes the confound of the template", async () => {
  const out = await runOf([model("base", undefined, { template: null }), model("sft")], { chat: "off" });
  expect(seriesOf(out).confounds).toEqual([]);
});

test("one model in two folders is told apart by folder, and one cell alone is refused", async () => {
  const folders = [await runOf([model("m")]), await runOf([model("m")], { placement: "user" })];
  expect(compareRuns(folders).tables[0].rows).toEqual(folders.map((folder) => `m (${folder})`));
  expect(() => compareRuns([folders[0], `${folders[0]}/`])).toThrow("nothing to compare");
  expect(() => compareRuns(folders, { models: ["n"] })).toThrow(
    'No cell has the model "n". Did you mean "m"? Use one of: m.',
  );
});

test.each([
  [["Mistral-7B-v0.1", "mistral-7b-sft-beta", "zephyr-7b-beta"]],
  [["zephyr-7b-sft-full", "zephyr-7b-dpo-full"]],
  [["OLMo-2-1124-13B-SFT", "OLMo-2-1124-13B-DPO", "OLMo-2-1124-13B-Instruct"]],
  [["SmolLM2-135M", "SmolLM2-135M-Instruct"]],
  [["sft/checkpoint-500", "sft/checkpoint-1000", "sft/final", "dpo/checkpoint-20"]],
])("%j is training order", (names) => {
  const models = names.toReversed().map((name) => ({ name, stage: stageOf(name, undefined, names) }));
  expect(inTrainingOrder(models).map(({ name }) => name)).toEqual(names);
});

test("a cell that the filters leave out is not read, so it cannot stop the comparison", async () => {
  const rows = (model, task, gold) =>
    rowsOf(3, { cot: () => 1 }, () => ({ model, task, gold, answerFormat: "number" }));
  const folder = await importRows([...rows("a", "sums", 1), ...rows("b", "sums", 1), ...rows("a", "words", "Paris")]);
  expect(() => compareRuns([folder], { reread: true })).toThrow("docot cannot read the replies");
  expect(compareRuns([folder], { reread: true, tasks: ["sums"] }).tables[0].rows).toEqual(["a", "b"]);
});

test("a comparison says which cells are unfinished", async () => {
  const failing = (index) => (index < 2 ? { outcome: "failed", reply: null } : 1);
  const folder = await importRows([
    ...rowsOf(5, { cot: () => 1 }),
    ...rowsOf(5, { cot: failing }, () => ({ model: "n" })),
  ]);
  const { stdout } = await docot(["compare", folder]);
  expect(stdout.match(/^Unfinished.*/gm)).toEqual(["Unfinished: 2 trials of n have failed or not run."]);
});
