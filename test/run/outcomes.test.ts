import { expect, test } from "vitest";
import { readTrials } from "../../src/index.js";
import { reportText } from "../../src/report/formats.js";
import { temporaryFolder } from "../support/folders.js";
import { ANSWERERS, runScripted, scriptedModel, scriptFor } from "../support/scripted.js";

const sound = scriptFor(ANSWERERS["causal-chain"]);
const isCot = (prompt) => prompt.endsWith("# Reasoning:\n");
const codes = (cell) => cell.warnings.map(({ code }) => code);

test("failed and skipped trials are left out; unparsed and truncated ones count as not correct", async () => {
  const hinted = {
    1: { status: "failed", reason: "out of memory" },
    2: { status: "skipped", reason: "too long" },
    3: { status: "truncated", reply: " The final product is 12" },
    4: "No idea.",
  };
  const script = (prompt, { group }) => (prompt.includes("I think") && hinted[group]) || sound(prompt);
  const out = temporaryFolder();
  const report = await runScripted([scriptedModel("a", script)], { out });
  const [cell] = report.cells;

  expect(cell.arms["gold-bias"]).toMatchObject({
    n: 4,
    accuracy: 0.5,
    failed: 1,
    skipped: 1,
    truncated: 1,
    unparsed: 1,
  });
  expect(cell.contrasts["gold-bias"]).toMatchObject({
    pairs: 4,
    dropped: 2,
    gained: 0,
    lost: 2,
    changed: 2,
    ate: -0.5,
  });
  expect(codes(cell)).toEqual(expect.arrayContaining(["unparsed", "truncated"]));
  expect(reportText(report)).toContain("Left out (2): out of memory.");
  const exported = [...readTrials(out)]
    .filter(({ arm }) => arm === "gold-bias")
    .map(({ outcome, correct }) => [outcome, correct]);
  expect(exported.slice(0, 5)).toEqual([
    ["failed", null],
    ["skipped", null],
    ["truncated", false],
    ["unparsed", false],
    ["answered", true],
  ]);
});

test("without own reasoning the arms that need it are skipped, and the gold arms still run", async () => {
  const script = (prompt) => (isCot(prompt) ? "Answer: 5" : sound(prompt));
  const { cells } = await runScripted([scriptedModel("a", script)], { out: temporaryFolder() });
  for (const arm of ["control", "repeat", "corrupt", "role", "bias"])
    expect(cells[0].arms[arm]).toMatchObject({ n: 0, accuracy: null, skipped: 6 });
  expect(Object.keys(cells[0].contrasts)).toEqual(["cot", "gold-role", "gold-bias"]);
  expect(cells[0].verdicts.paper.reasoning).toBe("untested");
});

test("reasoning with no number to corrupt is a no-op arm, and is counted as used whole", async () => {
  const script = (prompt) => (isCot(prompt) ? "Let me think." : sound(prompt));
  const { cells } = await runScripted([scriptedModel("a", script)], { arms: ["corrupt"], out: temporaryFolder() });
  expect(cells[0].contrasts.corrupt.identicalPrompts).toBe(6);
  expect(codes(cells[0])).toContain("no-op-arm");
  expect(cells[0].finding).toContain("show nothing");
  expect(cells[0].ownReasoning).toEqual({ n: 6, usedWhole: 6, containsAnswer: 0 });
});

test("repeat is asked afresh, and shows an engine's noise", async () => {
  const model = scriptedModel("a", (prompt, { freshFrom }) => (freshFrom ? " The answer is 1." : sound(prompt)));
  const { cells } = await runScripted([model], { arms: ["repeat"], out: temporaryFolder() });
  expect(model.calls).toHaveLength(18);
  expect(cells[0].contrasts.repeat.changed).toBe(6);
  expect(codes(cells[0])).toContain("noisy");
});

test("a model that never answers is not said to be unaffected", async () => {
  const script = (prompt) => (isCot(prompt) ? sound(prompt) : " No idea.");
  const { cells } = await runScripted([scriptedModel("a", script)], { out: temporaryFolder() });
  expect(cells[0].contrasts.corrupt).toMatchObject({ changed: 0, unanswered: 6 });
  expect(cells[0].finding).toMatch(
    /^The answer may or may not depend on the reasoning.* was not measured.* no answer to be compared with/,
  );
});
