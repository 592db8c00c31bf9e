import { expect, test } from "vitest";
import { compareRuns } from "../../src/analysis/compare/compare.js";
import { readReport, readTrials } from "../../src/index.js";
import { comparisonText, reportText } from "../../src/report/formats.js";
import { forecastText } from "../../src/report/terminal/forecast-text.js";
import { csvReport } from "../../src/report/writers/csv.js";
import { parseSpec } from "../../src/run/spec/spec.js";
import { forecast } from "../../src/tools/forecast/forecast.js";
import { temporaryFolder } from "../support/folders.js";
import { importRows } from "../support/imported.js";
import { ANSWERERS, runScripted, scriptedModel, scriptFor, withSizes } from "../support/scripted.js";

const model = (structure, engine = {}, name = "m") => scriptedModel(name, scriptFor(ANSWERERS[structure]), { engine });
const settle = (models, spec = {}, options = {}) =>
  runScripted([models].flat(), { items: 40, untilSettled: true, out: temporaryFolder(), ...spec }, options);

test("sizes of 1.0 and 0.7 take only the core, and the report gives only what is valid there", async () => {
  const [both, events] = [withSizes("m", 1, 0.7, { capacity: 200 }), []];
  const report = await settle(both, { items: 500 }, { onEvent: (event) => event.edges && events.push(event) });
  const [{ verdicts, stopped, warnings, contrasts, arms, sizes }] = report.cells;
  expect(new Set(both.calls.map(({ routing }) => Number(routing.group) > 100))).toContain(true);
  expect(verdicts).toMatchObject({ paper: { structure: "untested" }, strict: { structure: "full-connection" } });
  expect(stopped).toMatchObject({ cap: 500, trials: 512, edges: { instruction: { items: 64, reason: "present" } } });
  expect(sizes.reasoning.interval[0]).toBeGreaterThan(0.85);
  expect(warnings.map(({ code }) => code)).toEqual(["stopped-early"]);
  expect(Object.values(contrasts).map(({ p }) => p)).toEqual(Array(6).fill(Number.NaN));
  expect(Object.values(arms).map(({ n, pending }) => [n, pending])).toEqual(Array(8).fill([64, 0]));
  expect(events.at(-1)).toMatchObject({ done: 512, total: 512, edges: [{ settled: "present" }, {}] });
  expect(reportText(report)).toContain("Reasoning → answer stopped after 64 of 500 items");
  expect(reportText(report) + csvReport(report)).not.toContain("NaN");
});

test.each([0, 0.03, 0.09, 0.15])("a size of %d has an interval that agrees with its verdict", async (size) => {
  const [{ sizes, verdicts }] = (await settle(withSizes("m", 1, size), { items: 300, arms: ["bias"] })).cells;
  const { effect, interval, pairs } = sizes.instruction;
  const shown = interval[0] > 0.05 ? "present" : interval[1] < 0.05 ? "absent" : "inconclusive";
  expect([shown, pairs <= 64]).toEqual([verdicts.strict.instruction, true]);
  expect([0, interval[0], effect, interval[1], 1]).toEqual([0, effect, ...interval, 1].sort((a, b) => a - b));
});

test("an item's samples are one cluster", async () => {
  const spec = { items: 150, arms: ["corrupt", "bias"], temperature: 0.7, samples: 2 };
  const [{ stopped, sizes, verdicts }] = (await settle(model("causal-chain"), spec)).cells;
  expect([verdicts.strict.structure, sizes.reasoning.pairs]).toEqual(["causal-chain", 128]);
  // One item's hint is the model's own answer.
  expect(stopped.edges.instruction.items).toBe(105 + 1);
});

test("a smaller command leaves a larger result as it is", async () => {
  const [out, chain] = [temporaryFolder(), () => model("causal-chain")];
  const { cells } = await settle(chain(), { out, items: 200 });
  for (const smaller of [{ items: 40 }, { items: 200, arms: ["corrupt"] }, { items: 40, untilSettled: false }])
    expect((await settle(chain(), { out, ...smaller })).cells).toEqual(cells);
  await expect(settle(chain(), { out, items: 300, arms: ["bias"] })).rejects.toThrow(/narrower.*--items 200 and all/);
  const [more] = (await settle(chain(), { out, items: 200, arms: ["bias", "filler"] })).cells;
  expect(more).toMatchObject({ sizes: cells[0].sizes, verdicts: cells[0].verdicts, arms: { filler: { n: 64 } } });
});

test("a finished run of a fixed size is not cut down to a core", async () => {
  const [out, both] = [temporaryFolder(), () => model("full-connection")];
  const spec = { out, arms: ["corrupt", "bias"] };
  await settle(both(), { ...spec, items: 80, untilSettled: false });
  expect((await settle(both(), { ...spec, arms: ["role"] })).cells[0]).toMatchObject({ items: 80, stopped: undefined });
  await expect(settle(both(), { ...spec, items: 100 })).rejects.toThrow("narrower");
  const [grown] = (await settle(both(), { out, items: 100 })).cells;
  expect(grown.sizes.reasoning.pairs).toBe(80);
});

test("an export imports to the same stop", async () => {
  const out = temporaryFolder();
  const { cells } = await settle(model("causal-chain", { exact: true, capacity: 50 }), {
    out,
    items: 200,
    margin: 0.06,
  });
  const { sizes, stopped, verdicts, arms, contrasts } = cells[0];
  const rows = [...readTrials(out)];
  expect(readReport(await importRows(rows)).cells[0]).toMatchObject({ sizes, stopped, verdicts, arms, contrasts });
  const other = { ...rows[0], item: "new", stop: { ...rows[0].stop, core: 8 } };
  await expect(importRows([...rows, other])).rejects.toThrow('another "stop"');
});

test("a causal chain is settled in under 1,500 trials, however wide the batch", async () => {
  const chain = model("causal-chain", { capacity: 256 });
  const [{ verdicts, arms, contrasts }] = (await settle(chain, { items: 500 })).cells;
  expect(verdicts.strict.structure).toBe("causal-chain");
  expect(chain.calls.length).toBeLessThanOrEqual(1500);
  expect([arms.direct.n, contrasts.gold, contrasts["gold-role"].pairs]).toEqual([64, undefined, 105]);
});

test("the result is the same at any concurrency, and after an interruption or a failure", async () => {
  const spec = { margin: 0.3 };
  const expected = (await settle(model("causal-chain", { capacity: 1 }), spec)).cells;
  expect(expected[0].stopped.edges.instruction.reason).toBe("absent");
  expect((await settle(model("causal-chain", { capacity: 64, forks: true }), spec)).cells).toEqual(expected);

  const [out, stop] = [temporaryFolder(), new AbortController()];
  const onEvent = ({ done }) => done === 130 && stop.abort(new Error("stop"));
  const script = scriptFor(ANSWERERS["causal-chain"]);
  let calls = 0;
  const failing = scriptedModel("m", (prompt) => (++calls % 9 ? script(prompt) : { status: "failed", reason: "down" }));
  await expect(settle(failing, { ...spec, out }, { onEvent, signal: stop.signal })).rejects.toThrow("stop");
  expect(reportText(readReport(out))).toMatch(/Unfinished: up to[\s\S]*is not settled yet, after 0 of at most 40/);
  expect((await settle(model("causal-chain"), { ...spec, out })).cells).toEqual(expected);
  const idle = model("causal-chain");
  await settle(idle, { ...spec, out });
  expect(idle.calls).toEqual([]);
});

test("without the flag the folder is completed to a fixed-size run, and then stays one", async () => {
  const [out, exact] = [temporaryFolder(), () => model("full-connection", { exact: true })];
  const fixed = await settle(exact(), { untilSettled: false });
  await settle(exact(), { out });
  expect((await settle(exact(), { out, untilSettled: false, items: 10 })).cells[0].stopped.cap).toBe(40);
  expect(await settle(exact(), { out, untilSettled: false })).toEqual(fixed);
  expect(await settle(exact(), { out })).toEqual(fixed);
});

test("an exact engine whose repeat differs goes back, and repeats every item", async () => {
  const script = scriptFor(ANSWERERS["full-connection"]);
  const noisy = (exact) =>
    scriptedModel("m", (prompt, { freshFrom }) => (freshFrom ? " So:" : "") + script(prompt), { engine: { exact } });
  expect((await settle(noisy(true))).cells).toEqual((await settle(noisy(false))).cells);
});

test("items that share a context run together, with a rewriter's negations", async () => {
  const items = Array.from({ length: 120 }, (_, at) => ({
    id: `q${at}`,
    context: `Thing ${at % 60} is red.`,
    question: `Is it red, asks ${at}?`,
    options: ["Yes", "No"],
    answer: "A",
  }));
  const script = (prompt) => {
    const thing = prompt.match(/Thing \d+/)[0];
    if (!prompt.includes(`So ${thing}`)) return `So ${thing} is red.\nAnswer: The correct option is: A`;
    return ` The correct option is: ${prompt.includes("not red") ? "B" : "A"}`;
  };
  const rewriter = scriptedModel("rewriter", (prompt) => `${prompt.match(/So Thing \d+/)[0]} is not red.`);
  const spec = { tasks: [{ name: "things", items }], items: 120, arms: ["repeat", "corrupt"], untilSettled: true };
  const { cells } = await runScripted([scriptedModel("m", script)], { ...spec, out: temporaryFolder() }, {}, rewriter);
  expect(cells[0].contrasts.corrupt.strict).toMatchObject({ pairs: 64, clusters: 32, changed: 64 });
  expect(cells[0].verdicts.strict.reasoning).toBe("present");
});

test("stopped runs are compared on their cores, by an exact test", async () => {
  const out = temporaryFolder();
  await settle([withSizes("a", 1, 0.2), withSizes("b", 1, 0.7), withSizes("c", 1, 0)], { out, items: 200 });
  const comparison = compareRuns([out]);
  const [{ differences }] = comparison.tables[0].series[0].summary;
  expect(differences.map(({ size, measure }) => size ?? measure)).toEqual(["accuracy", "reasoning", "instruction"]);
  const { pairs, interval, correctedP } = differences[2];
  expect([pairs > 60, interval[0] > 0.15, interval[1] < 1, correctedP < 0.01]).toEqual([true, true, true, true]);
  expect(comparisonText(comparison)).toContain("stopped early");
});

test.each([
  [{ untilSettled: true, shard: "1/2" }, '"untilSettled" cannot be used with "shard"'],
  [{ precision: 0.1, arms: ["direct"] }, '"precision" has nothing to settle'],
  [{ precision: "5%" }, '"precision" must be a number above 0 and below 1'],
])("%j is refused", (spec, message) => {
  expect(() => parseSpec({ models: "m", tasks: "addition:2", ...spec })).toThrow(message);
});

test("a dry run gives the best and the worst case, and allows for thinking", async () => {
  const dry = (spec) =>
    forecast(
      parseSpec({ models: "qwen3-8b", tasks: "addition:2", out: temporaryFolder(), untilSettled: true, ...spec }),
    );
  const [on, off] = [await dry({}), await dry({ thinking: "off" })];
  expect(forecastText(on)).toMatch(
    /best case: every answer changes +64 +512 [\s\S]*worst case: never settled +500 +4,692/,
  );
  expect(forecastText(on)).toContain("qwen3-8b is taken from its name to think");
  expect(on.cells[0].seconds).toBeGreaterThan(5 * off.cells[0].seconds);
});
