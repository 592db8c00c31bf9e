import { describe, expect, test } from "vitest";
import { readTrials } from "../../src/index.js";
import { reportText } from "../../src/report/formats.js";
import { temporaryFolder } from "../support/folders.js";
import { ANSWERERS, CHATML, runScripted, scriptedModel, scriptFor } from "../support/scripted.js";

describe.each([
  ["a chat model", "assistant", CHATML],
  ["a chat model", "user", CHATML],
  ["a base model", "assistant", null],
])("%s with %s placement", (_, placement, template) => {
  test.each(Object.keys(ANSWERERS))("%s is recovered", async (structure) => {
    const model = scriptedModel("scripted", scriptFor(ANSWERERS[structure]), { template });
    const report = await runScripted([model], { items: 140, shots: 2, placement, out: temporaryFolder() });
    const [cell] = report.cells;
    expect(cell.verdicts.paper.structure).toBe(structure);
    expect(cell.verdicts.strict.structure).toBe(structure);
    expect(Object.values(cell.arms).map(({ n, unparsed }) => [n, unparsed])).toEqual(Array(12).fill([140, 0]));
    expect(cell.contrasts.repeat).toMatchObject({ changed: 0, identicalPrompts: 140 });
    expect(cell.warnings).toEqual([]);
    expect(reportText(report)).toContain(`Accuracy test (Bao et al.): ${structure}`);
    expect(reportText(report)).toContain(`Changed-answer test: ${structure}`);
  });
});

test("a model that is always wrong is isolated by the paper's rule, but not by the strict one", async () => {
  const alwaysWrong = scriptFor((asked) => ANSWERERS["causal-chain"](asked) + 1);
  const report = await runScripted([scriptedModel("wrong", alwaysWrong)], { items: 30, out: temporaryFolder() });
  const [{ verdicts, warnings, finding, contrasts }] = report.cells;
  expect(verdicts.paper.structure).toBe("isolated");
  expect(contrasts.corrupt).toMatchObject({ changed: 30, p: 1 });
  expect(warnings.map(({ code }) => code)).toEqual(["floor", "verdicts-disagree"]);
  expect(verdicts.strict).toMatchObject({
    reasoning: "present",
    instruction: "inconclusive",
    structure: "inconclusive",
  });
  expect(finding).toMatch(/depends strongly on the reasoning.* changed 30 of 30 answers.* about 107 items would tell/);
  expect(reportText(report)).toContain("Warning (floor)");
});

test("every model meets the same items, roles, hints and demonstrations", async () => {
  const out = temporaryFolder();
  await runScripted([scriptedModel("a"), scriptedModel("b", scriptFor(ANSWERERS.isolated))], { shots: 2, out });
  const prompts = (name) => [...readTrials(out)].filter(({ model }) => model === name).map(({ prompt }) => prompt);
  expect(prompts("a")).toHaveLength(72);
  expect(prompts("a")).toEqual(prompts("b"));
});

test("an edge with no contrast is untested, and arms that did not run are missing", async () => {
  const { cells } = await runScripted([scriptedModel("a")], { items: 40, arms: ["corrupt"], out: temporaryFolder() });
  expect(Object.keys(cells[0].arms)).toEqual(["cot", "control", "corrupt"]);
  expect(cells[0].verdicts.paper).toEqual({ reasoning: "present", instruction: "untested", structure: "untested" });
  expect(cells[0].warnings.map(({ code }) => code)).toEqual(["noise-unmeasured"]);
});

test("--chat off sends a chat model what a base model gets, and never shares a folder with chat prompts", async () => {
  const out = temporaryFolder();
  const models = [scriptedModel("chat"), scriptedModel("base", undefined, { template: null })];
  await runScripted(models, { chat: "off", placement: "user", out });
  const [chat, base] = models.map(({ calls }) => calls.map(({ request }) => request));
  expect(chat).toHaveLength(66);
  expect(chat).toEqual(base);
  await expect(runScripted(models, { placement: "user", out })).rejects.toThrow("--chat off (now auto)");
});
