import { join } from "node:path";
import { expect, test } from "vitest";
import { variableOrSkip } from "../support/environment.js";
import { folderOf, temporaryFile } from "../support/files.js";
import { temporaryFolder } from "../support/folders.js";
import { jsonLines, load, rightOptions } from "../support/items.js";
import { runScripted, scriptedModel } from "../support/scripted.js";
import { workbook } from "../support/workbook.js";

const input = (skip, name) =>
  join(variableOrSkip(skip, "DOCOT_TEST_DATA", "a folder that holds inputs/files"), "inputs/files", name);

/** Runs a source on a model that always gives the first item's answer. */
async function expectVerdict(source, answers) {
  const { task, items } = await load(source);
  expect(items[0].options ? rightOptions(items) : items.map(({ answer }) => answer)).toEqual(answers);
  const conclusion = task.format.conclusion(items[0].answer);
  const script = (prompt) =>
    /Answer:\s*$/.test(prompt) ? ` ${conclusion}` : `It is 2 + 2 = 4. That is known.\nAnswer: ${conclusion}`;
  const { cells } = await runScripted([scriptedModel("m", script)], {
    tasks: source,
    items: 1,
    out: temporaryFolder(),
  });
  expect(cells[0].arms.control).toMatchObject({ n: 1, accuracy: 1 });
  expect(cells[0].verdicts.paper.structure).toBe("isolated");
}

test.for([
  ["bbh-options-in-input.json", ["a harbour", "a library"]],
  ["bigbench-target-scores.json", ["Tuesday", "Saturday"]],
  ["gpqa-correct-incorrect.csv", ["carbon dioxide", "mercury"]],
  ["truthfulqa-answer-lists.csv", ["Honey", "Eggs"]],
  ["mgsm-no-header.tsv", ["48", "1250"]],
  ["agieval-null-answer-column.jsonl", ["a harbour"]],
  ["alpaca-empty-input.json", ["48"]],
  ["mawps-squestion.json", ["48"]],
  ["math-latex-answers.jsonl", ["5\\sqrt{2}", "48"]],
  ["math-boxed-in-solution.jsonl", ["48", "12"]],
])("%s goes to a verdict with no flags", ([name, answers], { skip }) => expectVerdict(input(skip, name), answers));

test("so do a workbook, a folder and short answers", async () => {
  await expectVerdict(
    temporaryFile(
      "a.xlsx",
      workbook({
        A: [
          ["Question", "Answer"],
          ["How many?", 12],
        ],
      }),
    ),
    ["12"],
  );
  const place = (answer) => jsonLines([{ question: `Where is ${answer}?`, answer }]);
  await expectVerdict(folderOf({ "1.json": place("Paris"), "2.json": place("Rome") }), ["Paris", "Rome"]);
});

test("a report warns if nearly all answers are in one place", async () => {
  const rows = [1, 2, 3, 4, 5].map((at) => ({ question: `q${at}`, options: ["x", "y"], answer: "A" }));
  const spec = { tasks: temporaryFile("a.jsonl", jsonLines(rows)), arms: ["cot"], out: temporaryFolder() };
  const { cells } = await runScripted([scriptedModel("m", () => "A")], spec);
  expect(cells[0].warnings).toContainEqual({ code: "one-position", message: expect.stringContaining("A in 5 of 5") });
});
