import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readReport, readTrials } from "../../../src/index.js";
import { readLabels, withLabels } from "../../../src/store/labels.js";
import { readManifest } from "../../../src/store/manifest-file.js";
import { mergeRuns } from "../../../src/store/merge/merge.js";
import { readRewrites } from "../../../src/store/rewrites.js";
import { shareOf, shareSize } from "../../../src/store/shard.js";
import { temporaryFolder } from "../../support/folders.js";
import { ANSWERERS, runScripted, scriptedModel, scriptFor } from "../../support/scripted.js";

const sound = scriptFor(ANSWERERS["full-connection"]);
const model = (script = sound, info = {}) => scriptedModel("a", script, info);
const newFolder = () => join(temporaryFolder(), "run");
const logOf = (folder) => readFileSync(join(folder, "trials.jsonl"), "utf8");
const contentsOf = (folder) => [readReport(folder), [...readTrials(folder)]];

async function run(spec, models = [model()], rewriter = undefined) {
  const out = spec.out ?? newFolder();
  await runScripted(models, { ...spec, out }, {}, rewriter);
  return out;
}

const shards = (count, spec = {}, models = undefined) =>
  Promise.all(Array.from({ length: count }, (_, index) => run({ ...spec, shard: `${index + 1}/${count}` }, models)));

test("every item is in one shard, and more items take none away", () => {
  fc.assert(
    fc.property(fc.nat(50), fc.integer({ min: 1, max: 12 }), (length, count) => {
      const items = Array.from({ length }, (_, item) => item);
      const all = Array.from({ length: count }, (_, index) => ({ index: index + 1, count }));
      expect(all.flatMap((shard) => shareOf(items, shard)).sort((a, b) => a - b)).toEqual(items);
      for (const shard of all) {
        expect(shareOf([...items, -1], shard).slice(0, shareSize(length, shard))).toEqual(shareOf(items, shard));
        expect(shareOf(items, shard)).toHaveLength(shareSize(length, shard));
      }
    }),
  );
});

test.each([
  [3, 11],
  [4, 2],
])("%i shards of %i items, in any order, merge to one run, and again to no effect", async (count, items) => {
  const spec = { items, tasks: ["multiplication:2", "multiplication:3"], shots: [0, 1], arms: "all", margin: 0.1 };
  const models = [model(), scriptedModel("b")];
  const [parts, out] = [await shards(count, spec, models), newFolder()];
  expect(await mergeRuns(parts.toReversed(), out)).toMatchObject({ gaps: [], lacksModels: false });
  expect(contentsOf(out)).toEqual(contentsOf(await run(spec, models)));

  const before = [logOf(out), readManifest(out).history];
  expect((await mergeRuns([...parts, out, `${parts[0]}/`], out)).added).toBe(0);
  expect([logOf(out), readManifest(out).history]).toEqual(before);
  expect(before[1]).toHaveLength(2 * Math.min(count, items));
});

test("missing and unfinished shards are named, and the unsharded command finishes and grows the run", async () => {
  const [parts, out] = [await shards(5, { items: 10 }), newFolder()];
  writeFileSync(join(parts[1], "trials.jsonl"), `${logOf(parts[1]).split("\n").slice(0, 13).join("\n")}\n{"mo`);
  expect((await mergeRuns([parts[1], parts[4]], out)).gaps).toEqual([
    "Shards 1, 3-4 of 5 are missing.",
    `Shard 2/5 in ${parts[1]} is unfinished: it lacks 11 trials.`,
  ]);
  expect((await mergeRuns([parts[0], parts[2]], out)).gaps).toEqual(["Shard 4 of 5 is missing."]);
  const resumed = model();
  await run({ items: 12, out }, [resumed]);
  expect(resumed.calls).toHaveLength(10 + 22 + 22);
  expect(contentsOf(out)).toEqual(contentsOf(await run({ items: 12 })));
});

test("a merge that is cut at any byte is finished by the same merge", async () => {
  const [parts, out] = [await shards(2, { items: 3 }), newFolder()];
  await mergeRuns(parts, out);
  const log = logOf(out);
  await fc.assert(
    fc.asyncProperty(fc.nat(log.length), async (length) => {
      writeFileSync(join(out, "trials.jsonl"), log.slice(0, length));
      await mergeRuns(parts, out);
      expect(logOf(out)).toBe(log);
    }),
    { numRuns: 15 },
  );
});

test("a retried trial replaces its failure, and a stale copy does not bring that back", async () => {
  const failing = (prompt) => (prompt.endsWith("# Reasoning:\n") ? { status: "failed", reason: "x" } : sound(prompt));
  const [parts, out, stale] = [await shards(2, {}, [model(failing)]), newFolder(), newFolder()];
  cpSync(parts[0], stale, { recursive: true });
  await mergeRuns(parts, out);
  expect(readReport(out).cells[0].arms.cot.failed).toBe(6);
  for (const [index, part] of parts.entries()) await run({ shard: `${index + 1}/2`, out: part });
  await mergeRuns([...parts, stale], out);
  expect(contentsOf(out)).toEqual(contentsOf(await run({})));
});

const own = (answer) => [{ name: "own", items: ["1", "2"].map((id) => ({ id, question: `${id} times 3`, answer })) }];

test.each([
  [{ seed: 1 }, model(), /--seed 0 \(in .*: 1\)/],
  [{ prompts: { role: "cook" } }, model(), /prompts.role unset/],
  [{ margin: 0.2 }, model(), /--margin unset \(in .*: 0.2\)/],
  [{ shard: "2/3" }, model(), /a shard count of 2 \(in .*: 3\)/],
  [{}, model(sound, { weightsSha256: "new" }), /trials of a with weights a \(in .*: new\)/],
  [{}, model(sound, { numerics: { engine: "other" } }), /engine scripted \(in .*: other\)/],
  [{}, model(sound, { template: null }), /chat template/],
  [{ tasks: own("4") }, model(), /a share of 2 items of own, 0-shot, with contents/],
  [{ tasks: own("4"), shard: undefined }, model(), /another question or answer for item 1/],
  [{ shard: "1/2" }, model(() => "7"), /trial for item 1 of a on own, 0-shot has another prompt or reply/],
])("%j (%#) is refused, and nothing is written", async (change, other, message) => {
  const parts = [
    await run({ tasks: own("3"), shard: "1/2" }),
    await run({ tasks: own("3"), shard: "2/2", ...change }, [other]),
  ];
  const out = newFolder();
  await expect(mergeRuns(parts, out)).rejects.toThrow(message);
  expect(existsSync(out)).toBe(false);
});

test("a shard's folder takes no other shard, no whole run, no changed items and no merge", async () => {
  const tasks = own("3");
  const [out, other] = await shards(2, { tasks });
  await expect(run({ tasks, shard: "2/2", out })).rejects.toThrow("--shard 1/2 (now 2/2)");
  await expect(run({ tasks, out })).rejects.toThrow("--shard 1/2 (now unset)");
  await expect(mergeRuns([other], out)).rejects.toThrow("is a shard itself");
  tasks[0].items[1].answer = "5";
  await expect(run({ tasks, shard: "1/2", out })).rejects.toThrow("a shard of other items");
});

test("a model that no shard has reached is noticed", async () => {
  const broken = { ...scriptedModel("b"), prepare: async () => () => Promise.reject(new Error("no memory")) };
  const part = newFolder();
  await expect(run({ shard: "1/1", out: part }, [model(), broken])).rejects.toThrow("no memory");
  expect(await mergeRuns([part], newFolder())).toMatchObject({ gaps: [], lacksModels: true });
});

test("negations and grades are carried over", async () => {
  const spec = { tasks: "deduction:2", items: 4, arms: "corrupt", rewriter: "r" };
  const reasoner = () =>
    model((_, { group }) => `Bob is red.\nSo Bob is number ${group}.\nAnswer: The correct option is: A.`);
  const rewriter = () => scriptedModel("r", () => "Bob is not so.");
  const parts = [];
  for (const shard of ["1/2", "2/2"]) parts.push(await run({ ...spec, shard }, [reasoner()], rewriter()));
  const label = { model: "a", task: "deduction:2", shots: 0, item: "2", source: "judge", by: "j", grade: "right" };
  await withLabels(parts[1], (log) => log.append(label));
  const out = newFolder();
  await mergeRuns(parts, out);
  expect(readLabels(out)).toEqual([label]);
  expect(readRewrites(out)).toHaveLength(4);
  const idle = [reasoner(), rewriter()];
  await run({ ...spec, out }, [idle[0]], idle[1]);
  expect(idle.flatMap(({ calls }) => calls)).toEqual([]);
});
