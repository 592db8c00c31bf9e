import { expect, test } from "vitest";
import { compareRuns } from "../../src/analysis/compare/compare.js";
import { readReport } from "../../src/index.js";
import { comparisonText, reportText } from "../../src/report/formats.js";
import { forecastText } from "../../src/report/terminal/forecast-text.js";
import { csvReport } from "../../src/report/writers/csv.js";
import { parseSpec } from "../../src/run/spec/spec.js";
import { forecast } from "../../src/tools/forecast/forecast.js";
import { temporaryFolder } from "../support/folders.js";
import { ANSWERERS, runScripted, scriptedModel, scriptFor } from "../support/scripted.js";

const model = (structure, engine = {}, name = "m") => scriptedModel(name, scriptFor(ANSWERERS[structure]), { engine });
const settle = (models, spec = {}, options = {}) =>
  runScripted([models].flat(), { items: 40, untilSettled: true, out: temporaryFolder(), ...spec }, options);

test("both edges are settled in under 300 trials of 5,000, and the report gives only what is valid there", async () => {
  const [both, events] = [model("full-connection", { capacity: 200 }), []];
  const report = await settle(both, { items: 500 }, { onEvent: (event) => event.edges && events.push(event) });
  const [{ verdicts, stopped, warnings, contrasts, arms, sizes }] = report.cells;
  expect(both.calls.length).toBeLessThanOrEqual(300);
  expect(new Set(both.calls.map(({ routing }) => Number(routing.group) > 100))).toContain(true);
  expect(verdicts).toMatchObject({ paper: { structure: "untested" }, strict: { structure: "full-connection" } });
  expect(stopped).toMatchObject({ cap: 500, trials: 160, edges: { instruction: { items: 16, reason: "present" } } });
  expect(warnings.map(({ code }) => code)).toEqual(["stopped-early"]);
  expect(Object.values(contrasts).map(({ p }) => p)).toEqual(Array(8).fill(Number.NaN));
  expect(Object.values(arms).map(({ n, pending }) => [n, pending])).toEqual(Array(10).fill([16, 0]));
  expect(events.at(-1)).toMatchObject({ done: both.calls.length, total: both.calls.length });
  expect(events.at(-1).edges[0]).toMatchObject({ settled: "present", interval: sizes.reasoning.interval });
  expect(reportText(report)).toContain("Reasoning → answer stopped after 16 of 500 items");
  expect(reportText(report) + csvReport(report)).not.toContain("NaN");
});

test("a causal chain is settled in under 1,500 trials, however wide the batch", async () => {
  const chain = model("causal-chain", { capacity: 256 });
  const [{ verdicts, arms, contrasts }] = (await settle(chain, { items: 500 })).cells;
  expect(verdicts.strict.structure).toBe("causal-chain");
  expect(chain.calls.length).toBeLessThanOrEqual(1500);
  expect([arms.gold.n, contrasts.gold.pairs, contrasts["gold-role"].pairs]).toEqual([152, 16, 152]);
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
  expect(reportText(readReport(out))).toMatch(/Unfinished: up to[\s\S]*is not settled yet, after 8 of at most 40/);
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

test("a run in which nothing stops is one of a fixed size", async () => {
  const [stopping, fixed] = [{ items: 6 }, { items: 6, untilSettled: false }].map((spec) =>
    settle(model("isolated"), spec),
  );
  expect(await stopping).toEqual(await fixed);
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
  expect(cells[0].contrasts.corrupt.strict).toMatchObject({ pairs: 24, clusters: 12, changed: 24 });
  expect(cells[0].verdicts.strict.reasoning).toBe("present");
});

test("stopped runs are compared with intervals that allow for it, unless their orders differ", async () => {
  const [out, other] = [temporaryFolder(), temporaryFolder()];
  await settle([model("full-connection", {}, "a"), model("causal-chain", {}, "b")], { out, margin: 0.3 });
  const comparison = compareRuns([out]);
  const [{ steps }] = comparison.tables[0].series;
  const { pairs, difference, interval } = steps[0].differences.find((d) => d.arm === "bias" && d.measure === "changed");
  expect([pairs, difference]).toEqual([24, -1]);
  expect(interval[1]).toBeGreaterThan(-0.6);
  expect(comparisonText(comparison)).toContain("stopped early");
  await settle(model("full-connection", {}, "c"), { out: other, seed: 1 });
  expect(() => compareRuns([out, other])).toThrow(/different seeds.*without --until-settled/);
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
    /best case: every answer changes +16 +160 [\s\S]*worst case: never settled +500 +5,000/,
  );
  expect(forecastText(on)).toContain("qwen3-8b is taken from its name to think");
  expect(on.cells[0].seconds).toBeGreaterThan(5 * off.cells[0].seconds);
});
