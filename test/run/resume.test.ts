import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readReport, readTrials } from "../../src/index.js";
import { reportText } from "../../src/report/formats.js";
import { readManifest } from "../../src/store/manifest-file.js";
import { temporaryFolder } from "../support/folders.js";
import { ANSWERERS, runScripted, scriptedModel, scriptFor } from "../support/scripted.js";

const sound = scriptFor(ANSWERERS["causal-chain"]);
const logOf = (out) => readFileSync(join(out, "trials.jsonl"), "utf8");

async function requestsFor(spec, model = scriptedModel("a")) {
  await runScripted([model], spec);
  return model.calls.length;
}

test("only new work is done, and the result is that of one run", async () => {
  const [out, once] = [temporaryFolder(), temporaryFolder()];
  expect(await requestsFor({ out, items: 4, arms: ["corrupt"] })).toBe(12);
  const before = logOf(out);
  expect(await requestsFor({ out, items: 4, arms: ["corrupt"] })).toBe(0);
  expect(await requestsFor({ out, items: 4 })).toBe(32);
  expect(await requestsFor({ out, items: 6 })).toBe(22);
  const models = [scriptedModel("a"), scriptedModel("b")];
  const grown = await runScripted(models, { out });
  expect(models.map(({ calls }) => calls.length)).toEqual([0, 66]);
  expect(logOf(out).startsWith(before)).toBe(true);

  expect(grown).toEqual(await runScripted([scriptedModel("a"), scriptedModel("b")], { out: once }));
  expect([...readTrials(out)]).toEqual([...readTrials(once)]);
});

test("a log cut at any byte resumes to the same trials, none doubled", async () => {
  const out = temporaryFolder();
  await requestsFor({ out, items: 2 });
  const [log, trials] = [logOf(out), [...readTrials(out)]];
  await fc.assert(
    fc.asyncProperty(fc.nat(log.length), async (length) => {
      writeFileSync(join(out, "trials.jsonl"), log.slice(0, length));
      await requestsFor({ out, items: 2 });
      expect([...readTrials(out)]).toEqual(trials);
      expect(logOf(out).trimEnd().split("\n")).toHaveLength(24);
    }),
    { numRuns: 20, examples: [[log.indexOf("\n")], [log.indexOf("\n") + 1]] },
  );
});

test("a failed cot is tried again, and then the arms that were skipped for it", async () => {
  const out = temporaryFolder();
  const failing = (prompt, { group }) =>
    group === "2" && prompt.endsWith("# Reasoning:\n") ? { status: "failed", reason: "x" } : sound(prompt);
  const first = await runScripted([scriptedModel("a", failing)], { out });
  expect([first.cells[0].arms.cot.failed, first.cells[0].arms.control.skipped]).toEqual([1, 1]);

  const events = [];
  const model = scriptedModel("a");
  const second = await runScripted([model], { out }, { onEvent: (event) => events.push(event) });
  expect(model.calls).toHaveLength(7);
  expect(events.at(-1)).toMatchObject({ done: 8, total: 8 });
  expect(Object.values(second.cells[0].arms).map(({ n }) => n)).toEqual(Array(12).fill(6));
});

test("a trial that did not fit is tried again only with another context", async () => {
  const out = temporaryFolder();
  const cramped = () => scriptedModel("a", () => ({ status: "skipped", reason: "too long" }), { context: 64 });
  await requestsFor({ out }, cramped());
  const before = logOf(out);
  expect(await requestsFor({ out }, cramped())).toBe(0);
  expect(logOf(out)).toBe(before);
  expect(await requestsFor({ out })).toBe(66);
});

test.each([
  [{ seed: 1 }, {}, "--seed 0 (now 1)"],
  [{ placement: "user" }, {}, "--placement assistant (now user)"],
  [{ maxTokens: 9 }, {}, "--max-tokens 1024 (now 9)"],
  [{}, { weightsSha256: "new" }, "weights a (now new)"],
  [{}, { numerics: { engine: "other" } }, "engine scripted (now other)"],
  [{}, { template: null }, "another prompt"],
])("%j %j is not mixed into the folder", async (spec, info, difference) => {
  const out = temporaryFolder();
  await requestsFor({ out });
  const before = [logOf(out), readFileSync(join(out, "manifest.json"), "utf8")];
  await expect(requestsFor({ out, items: 9, ...spec }, scriptedModel("a", sound, info))).rejects.toThrow(difference);
  expect([logOf(out), readFileSync(join(out, "manifest.json"), "utf8")]).toEqual(before);
});

test("two models with one name stay apart", async () => {
  const other = { ...scriptedModel("a", sound, { weightsSha256: "other" }), source: "elsewhere/a" };
  const { cells } = await runScripted([scriptedModel("a"), other], { out: temporaryFolder() });
  expect(cells.map(({ model }) => model)).toEqual(["a", "elsewhere/a"]);
});

test("an interrupted run keeps its trials, says it is unfinished, and resumes", async () => {
  const out = temporaryFolder();
  const controller = new AbortController();
  const onEvent = (event) => event.done === 10 && controller.abort(new Error("enough"));
  await expect(runScripted([scriptedModel("a")], { out }, { onEvent, signal: controller.signal })).rejects.toThrow(
    "enough",
  );
  expect(reportText(readReport(out))).toContain("Unfinished: 62 trials");
  expect(await requestsFor({ out })).toBe(56);
});

test("a second run on a folder in use is refused", async () => {
  const out = temporaryFolder();
  const [first, second] = await Promise.allSettled([requestsFor({ out }), requestsFor({ out })]);
  expect(first.value).toBe(66);
  expect(second.reason.message).toContain(`is writing to ${out}`);
});

/** Like a local model, it tells its weights before it is loaded. */
function onDisk(name, info = {}) {
  const model = { ...scriptedModel(name, sound, info), loads: 0 };
  const { prepare } = model;
  model.prepare = async () => {
    const open = await prepare();
    return Object.assign(() => ++model.loads && open(), { weightsSha256: info.weightsSha256 ?? name });
  };
  return model;
}

test("a model with nothing left to run is not loaded, and still takes its new label and place", async () => {
  const out = temporaryFolder();
  await runScripted([onDisk("a"), onDisk("b")], { out });
  const models = [onDisk("c"), Object.assign(onDisk("b"), { place: { label: "B" } }), onDisk("a")];
  const { cells } = await runScripted(models, { out });
  expect(models.map(({ loads }) => loads)).toEqual([1, 0, 0]);
  expect(cells.map(({ model }) => model)).toEqual(["c", "b", "a"]);
  expect(readManifest(out).models[1].label).toBe("B");
});

test.each([
  [{ weightsSha256: "new" }, "weights b (now new)"],
  [{ numerics: { engine: "other" } }, "engine scripted (now other)"],
  [{ template: null }, "another prompt"],
])("a last model with %j is refused before any work, and the page stays", async (info, difference) => {
  const out = temporaryFolder();
  await runScripted([onDisk("a"), onDisk("b")], { out });
  writeFileSync(join(out, "report.html"), "the page");
  const first = onDisk("a");
  await expect(runScripted([first, onDisk("b", info)], { out, items: 9 })).rejects.toThrow(difference);
  expect([first.calls, readFileSync(join(out, "report.html"), "utf8")]).toEqual([[], "the page"]);
});
