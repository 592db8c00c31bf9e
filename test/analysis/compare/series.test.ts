import { expect, test } from "vitest";
import { ByChain } from "../../../src/analysis/by-chain.js";
import { differencesAlong } from "../../../src/analysis/compare/differences.js";
import { trainingRuns } from "../../../src/analysis/compare/order.js";
import { randomFor } from "../../../src/base/random.js";
import { compare } from "../../../src/index.js";
import { importRows, rowsOf } from "../../support/imported.js";

/** Each model follows the hint on that many of 40 items. */
const folderOf = (followed) =>
  importRows(
    Object.entries(followed).flatMap(([model, count]) =>
      rowsOf(40, { control: () => 1, corrupt: () => 2, bias: (index) => (index < count ? 2 : 1) }, () => ({ model })),
    ),
  );
const outline = ({ tables }) => tables[0].series[0].summary.map(({ kind, from, to }) => `${kind} ${from} ${to}`);

test("eleven checkpoints get one test of trend for each treatment", async () => {
  const checkpoints = Array.from({ length: 11 }, (_, index) => [`checkpoint-${index * 50}`, 3 * index]);
  const comparison = compare(await folderOf(Object.fromEntries(checkpoints)));
  expect([outline(comparison), comparison.summaryTests]).toEqual([["trend checkpoint-0 checkpoint-500"], 2]);
  const [corrupt, bias] = comparison.tables[0].series[0].summary[0].differences;
  expect(corrupt).toMatchObject({ difference: 0, correctedP: 1 });
  expect(bias).toMatchObject({ values: [0, 0.75], difference: expect.closeTo(0.75, 10), correctedP: 2 * bias.p });
  expect(bias.p).toBeLessThan(1e-5);
});

test("a rise that the next stage undoes is no trend, and is found between the stages' ends", async () => {
  const comparison = compare(await folderOf({ base: 0, "sft-step1": 30, "sft-step2": 30, dpo: 0 }));
  expect(outline(comparison)).toEqual(["difference base sft-step2", "difference sft-step2 dpo", "trend base dpo"]);
  const onBias = comparison.tables[0].series[0].summary.map(({ differences }) => differences[1].difference);
  expect(onBias).toEqual([0.75, -0.75, 0]);
});

test("unrelated models get no trend, and each is set against the first, unless the user says otherwise", async () => {
  const folder = await folderOf({ elk: 0, fox: 10, owl: 20 });
  expect(outline(compare(folder))).toEqual(["difference elk fox", "difference elk owl"]);
  expect(outline(compare(folder, { oneRun: true }))).toEqual(["trend elk owl"]);
  expect(outline(compare(await folderOf({ base: 0, sft: 1, dpo: 2 }), { oneRun: false }))).toEqual([
    "difference base sft",
    "difference base dpo",
  ]);
});

const onBase = { adapter: { baseSha256: "w" } };
const checkpoint = (series, step, stage = null) => ({ ...onBase, series, step, stage });

test.each([
  [
    "two families",
    { "owl-base": { stage: "base" }, "fox-base": { stage: "base" }, "owl-sft": { stage: "sft" } },
    ["owl-base owl-sft", "fox-base"],
  ],
  [
    "two sizes",
    { "owl-7b-chat": { stage: "instruct" }, "owl-70b-chat": { stage: "instruct" } },
    ["owl-7b-chat", "owl-70b-chat"],
  ],
  [
    "a base and its checkpoints",
    { owl: { weightsSha256: "w" }, a: checkpoint("x", 1), b: checkpoint("x", 2) },
    ["owl a b"],
  ],
  ["two stages on one base", { a: checkpoint("x", 9, "sft"), b: checkpoint("y", 1, "dpo") }, ["a b"]],
  [
    "two seeds",
    { a: checkpoint("x", 1), b: checkpoint("x", 2), c: checkpoint("y", 3), d: checkpoint("y", 4) },
    ["a b", "c d"],
  ],
  ["adapters that only share a base", { owl: { weightsSha256: "w" }, a: onBase, b: onBase }, ["owl", "a", "b"]],
])("%s", (_, models, runs) => {
  const manifest = { models: Object.entries(models).map(([name, model]) => ({ name, source: "", ...model })) };
  const entries = manifest.models.map(({ name, stage = null, step = null }) => ({
    ...{ name, stage, step, run: { manifest }, condition: { id: { model: name } } },
  }));
  expect(trainingRuns(entries).map((run) => run.map(({ name }) => name).join(" "))).toEqual(runs);
});

test.each([undefined, { stops: { contrasts: {} }, places: new Map() }])(
  "with no trend, few trends are found (stopped: %j)",
  (stopped) => {
    const items = Array.from({ length: 60 }, (_, index) => String(index));
    const draws = randomFor(0, "t", "", "trend");
    const flip = () => draws.pick([true, false]);
    let found = 0;
    for (let repeat = 0; repeat < 200; repeat++) {
      // Items come in threes that answer alike, and most keep their answer from one checkpoint to the next.
      let right = items.map(flip);
      const cells = Array.from({ length: 6 }, () => {
        right = right.map((was) => (flip() && flip() ? flip() : was));
        const cot = new ByChain(items.map((item) => ({ item, correct: right[Math.floor(item / 3)] })));
        const facts = new Map(items.map((item) => [item, { cluster: String(Math.floor(item / 3)) }]));
        return { design: [], arms: new Map([["cot", cot]]), items: facts, stopped };
      });
      found += Number(differencesAlong(cells, items, 0.05)[0].p < 0.05);
    }
    expect(found).toBeLessThanOrEqual(14);
  },
);

test("every sample of an item counts in a difference", async () => {
  const rows = (model, sample, answer) => rowsOf(10, { cot: () => answer }, () => ({ model, sample }));
  const folder = await importRows([rows("a", 0, 1), rows("a", 1, 1), rows("b", 0, 1), rows("b", 1, 2)].flat());
  expect(compare(folder).tables[0].series[0].summary[0].differences).toMatchObject([{ pairs: 20, difference: -0.5 }]);
});
