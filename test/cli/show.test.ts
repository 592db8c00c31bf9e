import { expect, test } from "vitest";
import { readItem } from "../../src/analysis/item.js";
import { itemText } from "../../src/report/terminal/item-text.js";
import { docot } from "../support/command.js";
import { temporaryFolder } from "../support/folders.js";
import { importRows, rowsOf } from "../support/imported.js";
import { ANSWERERS, runScripted, scriptedModel, scriptFor } from "../support/scripted.js";

test("show sets each arm against its baseline, in the cells and arms asked for", async () => {
  const out = temporaryFolder();
  const models = [scriptedModel("steady"), scriptedModel("swayed", scriptFor(ANSWERERS["common-cause"]))];
  await runScripted(models, { items: 2, shots: [0, 1], out });
  const all = itemText(readItem(out, "1"));
  expect(all.match(/^Item 1: /gm)).toHaveLength(4);
  expect(all.match(/^Answer read: /gm)).toHaveLength(48);
  expect(all).toContain("The prompt is the same as in control.");

  const flags = ["--model", "swayed", "--task", "multiplication:2", "--shots", "1", "--arm", "bias"];
  const { stdout } = await docot(["show", out, "--item", "1", ...flags]);
  expect(stdout.match(/^(Item|────) .*/gm)).toEqual([
    "Item 1: swayed on multiplication:2, 1-shot",
    "──── bias (wrong hint) ────",
  ]);
  const [, hint] = stdout.match(/^ {2}\+ .*correct answer is: (\d+)/m);
  expect(stdout).toContain(`  │  The final product is ${hint}.`);
  expect(stdout).toContain(`Answer read: ${hint} (wrong; changed from control; the hint was ${hint})`);
  expect(stdout).not.toContain("math teacher");
  expect((await docot(["show", out, "--item", "1", ...flags, "--prompts"])).stdout).toContain("math teacher");
});

test("no answer, a failure and a trial that has not run are each called what they are", async () => {
  const arms = {
    control: () => 1,
    gold: () => null,
    corrupt: () => ({ outcome: "truncated" }),
    role: () => ({ outcome: "failed", reply: null, reason: "it crashed" }),
    bias: (index) => (index === 0 ? undefined : 1),
  };
  const text = itemText(readItem(await importRows(rowsOf(2, arms)), "0"));
  expect(text).toMatch(/^control +1 +correct$/m);
  expect(text).toMatch(/^gold +unparsed: no answer was found +changed from control$/m);
  expect(text).toMatch(/^corrupt +truncated/m);
  expect(text).toMatch(/^bias +not run$/m);
  expect(text).toContain("Answer read: none (failed: not scored; it crashed)");
});

test("an unknown item or arm is refused with the nearest", async () => {
  const folder = await importRows(rowsOf(30, { control: () => 1 }, (index) => ({ item: `Q${index}` })));
  expect(() => readItem(folder, "q17")).toThrow(/no item "q17". The nearest are "Q17", .* from "Q0" to "Q29".$/);
  expect(() => readItem(folder, "Q1", { arms: ["contrl"] })).toThrow('Did you mean "control"?');
});
