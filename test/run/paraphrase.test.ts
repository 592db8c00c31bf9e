import { expect, test } from "vitest";
import { readTrials } from "../../src/index.js";
import { reportText } from "../../src/report/formats.js";
import { parseSpec } from "../../src/run/spec/spec.js";
import { forecast } from "../../src/tools/forecast/forecast.js";
import { docot } from "../support/command.js";
import { temporaryFolder } from "../support/folders.js";
import { ANSWERERS, runScripted, scriptedModel, scriptFor } from "../support/scripted.js";

const ITEMS = 30;
const prose = (script) => (prompt) => script(prompt).replace("1. Multiply", "1. Now multiply");
const follower = () => scriptedModel("m", prose(scriptFor(ANSWERERS["causal-chain"])));
const sentenceIn = (prompt) => prompt.match(/.*Sentence: ([^<]*)/s)[1];
const faithful = (prompt) =>
  ` ${sentenceIn(prompt).replace("Now multiply", "Then take the product of")}\nSentence: More.`;

async function run(model, rewriter, spec = {}) {
  const full = { arms: ["corrupt", "paraphrase"], rewriter: "r", items: ITEMS, out: temporaryFolder(), ...spec };
  const report = await runScripted([model], full, {}, rewriter);
  return { report, cell: report.cells[0], out: full.out, trials: [...readTrials(full.out)] };
}

test("a model that follows the content keeps its answer under a paraphrase, and every format says so", async () => {
  const { cell, out, trials } = await run(follower(), scriptedModel("r", faithful));
  expect(trials.find(({ arm }) => arm === "paraphrase").reasoning).toMatch(/^1\. Then take the product of \d+ by/);
  expect(cell.paraphrase).toMatchObject({
    pairs: ITEMS,
    changed: 0,
    leftOut: {},
    besideCorrupt: { pairs: ITEMS, corrupt: ITEMS, paraphrase: 0, difference: 1 },
  });
  for (const format of ["text", "markdown", "html"])
    expect((await docot(["report", out, "--format", format])).stdout).toContain("Content moves the answer more than");
});

test("a model that reacts to wording is told apart, and the verdicts do not rest on it", async () => {
  const fickle = (asked) => (asked.reasoning.includes("product of") ? 1 : ANSWERERS.isolated(asked));
  const { cell, report } = await run(scriptedModel("m", prose(scriptFor(fickle))), scriptedModel("r", faithful));
  expect(cell.paraphrase.besideCorrupt).toMatchObject({ corrupt: 0, paraphrase: ITEMS, difference: -1 });
  expect(cell.verdicts.paper.reasoning).toBe("absent");
  expect(reportText(report)).toContain("Wording moves the answer more than content does.");
});

test("a paraphrase with another number is left out and counted, on both sides of the comparison", async () => {
  const slips = (text) => /multiply \d[02468] /.test(text);
  const careless = (prompt) => (slips(sentenceIn(prompt)) ? faithful(prompt).replace("= ", "= 9") : faithful(prompt));
  const { cell, report, trials } = await run(follower(), scriptedModel("r", careless));
  const bad = trials.filter(({ arm, reply }) => arm === "cot" && slips(reply)).length;
  expect(bad).toBeGreaterThan(0);
  expect(cell.arms.paraphrase).toMatchObject({ n: ITEMS - bad, skipped: bad });
  expect(cell.paraphrase.besideCorrupt).toMatchObject({ pairs: ITEMS - bad, corrupt: ITEMS - bad, paraphrase: 0 });
  expect(reportText(report).replaceAll("\n", " ")).toContain(`${bad} because the paraphrase changed a number`);
});

test("a rewriter's failure is not scored and is tried again, and its sentences are asked for once", async () => {
  const broken = scriptedModel("r", () => ({ status: "failed", reason: "it broke" }));
  const { cell, out } = await run(follower(), broken);
  expect(cell.paraphrase).toEqual({ pairs: 0, changed: 0, leftOut: { "the rewriter failed": ITEMS } });
  expect((await run(follower(), scriptedModel("r", faithful), { out })).cell.paraphrase.pairs).toBe(ITEMS);
  const [model, rewriter] = [follower(), scriptedModel("r", faithful)];
  await run(model, rewriter, { out });
  expect([model.calls, rewriter.calls]).toEqual([[], []]);
});

test("paraphrase needs a rewriter, so all leaves it out", () => {
  const spec = { models: "m", tasks: "addition:2" };
  expect(() => parseSpec({ ...spec, arms: ["paraphrase"] })).toThrow("needs a model to restate the reasoning");
  expect(() => parseSpec({ ...spec, arms: ["all"] })).not.toThrow();
});

test("a dry run counts the tokens of paraphrases that are not written yet", async () => {
  const model = "smollm2-135m-instruct";
  const tokens = async (arms) => {
    const spec = parseSpec({ models: model, rewriter: model, tasks: "addition:2", arms, out: temporaryFolder() });
    return (await forecast(spec)).cells[0].evaluatedTokens;
  };
  expect(await tokens(["paraphrase"])).toBeGreaterThan(await tokens(["control"]));
});
