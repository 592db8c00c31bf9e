import { expect, test } from "vitest";
import { readTrials } from "../../src/index.js";
import { exportedLines } from "../../src/report/writers/exported.js";
import { temporaryFolder } from "../support/folders.js";
import { importRows, rowsOf } from "../support/imported.js";
import { ANSWERERS, runScripted, scriptedModel, scriptFor } from "../support/scripted.js";

test.each(["assistant", "user"])("a trial has its reasoning, tokens and change (%s placement)", async (placement) => {
  const out = temporaryFolder();
  const model = scriptedModel("m", scriptFor(ANSWERERS["causal-chain"]));
  const { cells } = await runScripted([model], { out, placement, items: 4 });
  const trials = [...readTrials(out)];
  const first = Object.fromEntries(trials.filter(({ item }) => item === trials[0].item).map((one) => [one.arm, one]));
  const { direct, cot, control, bias, corrupt, gold } = first;
  expect(cot.reply).toContain(cot.reasoning);
  expect(cot.reasoning).not.toBe(cot.reply);
  expect([direct, control, bias, first["gold-role"]].map(({ reasoning }) => reasoning)).toEqual([
    null,
    cot.reasoning,
    cot.reasoning,
    gold.reasoning,
  ]);
  for (const { prompt, reasoning } of [corrupt, gold])
    expect(control.prompt.replace(cot.reasoning, () => reasoning)).toBe(prompt);
  expect(corrupt).toMatchObject({ baseline: "control", baselineAnswer: control.answer, changed: true });
  for (const [arm, { changed }] of Object.entries(cells[0].contrasts))
    expect(trials.filter((trial) => trial.arm === arm && trial.changed)).toHaveLength(changed);

  expect(cot.promptTokens * cot.replyTokens).toBeGreaterThan(0);
  expect([...readTrials(await importRows(trials))]).toEqual(trials);
  expect([...exportedLines([], "csv")][0]).toContain("reasoning,baseline,baselineAnswer,changed,promptTokens");
});

test("a failure is no change, and reasoning that was cut elsewhere is not guessed at", async () => {
  const arms = {
    cot: () => ({ reply: "First 3.\nThe answer is 1" }),
    control: () => ({ answer: 1, prompt: "Q\nFirst 3.\nSo 1.\nAnswer:" }),
    corrupt: () => ({ outcome: "failed", reply: null, prompt: "Q\nFirst 8.\nSo 5.\nAnswer:" }),
  };
  expect([...readTrials(await importRows(rowsOf(1, arms)))]).toMatchObject([
    { reasoning: "First 3." },
    { reasoning: null },
    { reasoning: null, baselineAnswer: "1", changed: null },
  ]);
});
