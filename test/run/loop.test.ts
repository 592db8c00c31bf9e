import { describe, expect, test } from "vitest";
import { readReport, readTrials } from "../../src/index.js";
import { reportText } from "../../src/report/formats.js";
import { mergeRuns } from "../../src/store/merge/merge.js";
import { temporaryFolder } from "../support/folders.js";
import { ANSWERERS, runScripted, scriptedModel, scriptFor } from "../support/scripted.js";

const chain = scriptFor(ANSWERERS["causal-chain"]);
const repeated = ({ calls }) => calls.flatMap(({ routing }) => (routing.freshFrom === undefined ? [] : routing.group));

describe("identical requests", () => {
  const tasks = [
    { name: "sums", items: [{ id: "1", question: "What is 2 + 3?", answer: "5", reasoning: "2 + 3 = 5" }] },
  ];
  const writesGold = (prompt) => (prompt.includes("2 + 3 = 5") ? " 5" : "2 + 3 = 5\nAnswer: 5");

  test.each([true, false])("run once, repeat aside, and each arm gets its trial (forks: %s)", async (forks) => {
    const model = scriptedModel("m", writesGold, { engine: { forks } });
    const { cells } = await runScripted([model], { tasks, out: temporaryFolder() });
    expect(Object.values(cells[0].arms).map(({ n }) => n)).toEqual(Array(12).fill(1));
    expect([model.calls.length, repeated(model).length]).toEqual([8, 1]);
  });

  test("are taken from the item's stored trials, but never from or for repeat", async () => {
    const [out, model] = [temporaryFolder(), scriptedModel("m", writesGold)];
    await runScripted([scriptedModel("m", writesGold)], { tasks, arms: ["bias"], out });
    await runScripted([model], { tasks, arms: ["gold-bias", "repeat"], out });
    expect([model.calls.length, repeated(model).length]).toEqual([1, 1]);
    expect([...readTrials(out)].find(({ arm }) => arm === "gold-bias")).toMatchObject({ reply: " 5", correct: true });
  });
});

describe("repeat on an exact engine", () => {
  const exact = (script = chain) => scriptedModel("m", script, { engine: { exact: true } });
  const spec = { items: 60, arms: ["repeat", "corrupt", "role"] };

  test("runs on a sample, says so, and leaves the strict figures as they were", async () => {
    const [out, model, again] = [temporaryFolder(), exact(), exact()];
    const report = await runScripted([model], { ...spec, out });
    const [all] = (await runScripted([scriptedModel("m")], { ...spec, out: temporaryFolder() })).cells;
    const [{ arms, contrasts, verdicts, warnings }] = report.cells;
    const n = repeated(model).length;
    expect(repeated(model)).toEqual(expect.arrayContaining([..."12345678"]));
    expect(n).toBeLessThan(20);
    expect(arms.repeat).toMatchObject({ n, notSampled: 60 - n, pending: 0 });
    expect([contrasts.corrupt, contrasts.role]).toEqual([all.contrasts.corrupt, all.contrasts.role]);
    expect([verdicts, warnings]).toEqual([all.verdicts, all.warnings]);
    expect(reportText(report)).toContain(`repeat ran on ${n} of 60 items and changed none`);
    expect([...readTrials(out)].filter(({ arm, reply }) => arm === "repeat" && reply !== null)).toHaveLength(n);
    await runScripted([again], { ...spec, out });
    expect(again.calls).toEqual([]);
  });

  test("runs on the same sample in shards", async () => {
    const [out, merged, shards] = [temporaryFolder(), temporaryFolder(), [temporaryFolder(), temporaryFolder()]];
    await runScripted([exact()], { ...spec, out });
    for (const [at, shard] of shards.entries())
      await runScripted([exact()], { ...spec, out: shard, shard: `${at + 1}/2` });
    expect((await mergeRuns(shards, merged)).gaps).toEqual([]);
    expect(readReport(merged).cells).toEqual(readReport(out).cells);
  });

  test("runs on all items once one reply differs, even with the same answer", async () => {
    const first = exact();
    await runScripted([first], { ...spec, out: temporaryFolder() });
    const last = repeated(first).at(-1);
    const model = exact((prompt, { group, freshFrom }) => (group === last && freshFrom ? " So:" : "") + chain(prompt));
    const { cells } = await runScripted([model], { ...spec, out: temporaryFolder() });
    expect(repeated(model)).toHaveLength(60);
    expect(cells[0].arms.repeat).toMatchObject({ n: 60, skipped: 0 });
  });
});
