import { expect, test } from "vitest";
import { temporaryFile } from "../../support/files.js";
import { itemsOfRows, jsonLines, loadRows } from "../../support/items.js";

const rowsOf = (answers) => answers.map((answer, at) => ({ question: `q${at}`, answer }));

test.each([
  [["48", "5\\sqrt{2}", "7", "8", "9"], "expression"],
  [["[1, 2]", "(3,4]"], "expression"],
  [["x+1", "2x"], "expression"],
  [["Paris", "1969"], "text"],
  [["] ]", "[ ]", "}"], "text"],
  [["valid", "invalid"], "choice"],
  [["Six eights make $\\boxed{48}$.", "Add them.\nThe answer is: 12"], "number"],
])("%j are answers of the kind %s", async (answers, kind) => {
  const { task, items } = await loadRows(rowsOf(answers));
  expect([task.format.name, items.length]).toEqual([kind, answers.length]);
});

test("--answers overrules the kind", async () => {
  for (const answers of ["text", "expression"])
    expect((await loadRows(rowsOf(["1", "2", "3", "x"]), { answers })).task.format.name).toBe(answers);
});

test("a solution gives its boxed answer and its steps", async () => {
  const solution = "Half of $\\boxed{2}$ is $\\boxed{\\frac{1}{2}x}$.";
  expect(await itemsOfRows([{ answer: null, solution }])).toEqual([
    { id: "1", question: "q", answer: "\\frac{1}{2}x", reasoning: solution },
  ]);
});

test.each([
  [{ answer: ["Paris", "City of Light", "Paris"] }],
  [{ answer: "['Paris', 'City of Light']" }],
  [{ answer: { value: "Paris", aliases: ["City of Light"] } }],
  [{ answers: { text: ["Paris", "City of Light"], answer_start: [1, 2] } }],
  [{ answers: [{ text: "Paris" }, { text: "City of Light" }] }],
  [{ answer: "Paris", aliases: "City of Light | Paris" }],
])("%j is an answer with an alias", async (row) => {
  expect(await itemsOfRows([row])).toEqual([{ id: "1", question: "q", answer: "Paris", aliases: ["City of Light"] }]);
});

test.each([
  [["A", "C"], /looks like an option's letter.*--column options/],
  [["We add the two and so get five."], /is a sentence.*--answers text/],
  [["Paris", "N/A"], /line 2.*the answer is missing/],
  [["So $\\boxed{x^2}$.", "We add the two and so get five."], /line 2.*the solution marks no answer/],
])("%j are refused", async (answers, message) => {
  await expect(loadRows(rowsOf(answers))).rejects.toThrow(message);
});

test("demonstrations are read as the items are", async () => {
  const shown = async (answers, answer) => {
    const demonstrations = temporaryFile("d.jsonl", jsonLines([{ question: "d", answer, reasoning: "Steps." }]));
    return (await loadRows(rowsOf(answers), { demonstrations })).task.demonstrations(1)[0];
  };
  expect((await shown(["x^2"], "4")).conclusion).toBe("The answer is $4$.");
  const colours = Array.from({ length: 10 }, (_, at) => (at % 2 ? "red" : "blue"));
  expect(await shown(colours, "Red")).toMatchObject({ options: ["blue", "red"], answer: "B" });
  await expect(shown(["4"], "Paris")).rejects.toThrow("are not numbers");
});
