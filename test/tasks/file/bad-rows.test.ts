import { expect, test } from "vitest";
import { temporaryFile } from "../../support/files.js";
import { jsonLines, load, loadRows } from "../../support/items.js";

const SKIP = { skipBadRows: true };
const choice = (answer, options = ["x", "y", "z"]) => ({ question: "q", options, answer });

test.each([
  ["a.json", JSON.stringify([choice("A"), choice("A", ["x"]), choice("B")]), "row 2"],
  ["a.jsonl", jsonLines([choice("A"), choice("F"), choice("B")]), "line 2"],
  ["a.jsonl", jsonLines([choice("A"), { ...choice("A"), question: "" }, choice("B")]), "line 2"],
  ["a.csv", "question,answer\nq,1\nq,n/a\nq,3", "line 3"],
  ["a.csv", "question,answer\nq,yes\nq,perhaps\nq,no", "line 3"],
])("the bad row of %s is named, or left out with no other item renamed: %#", async (name, content, place) => {
  const file = temporaryFile(name, content);
  await expect(load(file)).rejects.toThrow(new RegExp(`${name}, ${place}\\b.*--skip-bad-rows`));
  const { items, said } = await load(file, SKIP);
  expect(items.map(({ id }) => id)).toEqual(["1", "3"]);
  expect(said).toMatch(new RegExp(`left out 1 of 3 rows.*\\n.*${name}, ${place}, field`));
});

test.each([
  ["a.jsonl", '{"question": "q", "answer": 1}\n{"question": "q", "ans\n{"question": "q", "answer": 3}', "line 2"],
  ["a.csv", "question,answer\nq,1\nq,1,200\nq,3", "line 3"],
  ["a.csv", "How many?,1\nHow many, then?,2\nAnd now?,3", "line 2"],
])("a row of %s that cannot even be split is left out too: %#", async (name, content, place) => {
  const { items, said } = await load(temporaryFile(name, content), SKIP);
  expect(items.map(({ id, answer }) => [id, answer])).toEqual([
    ["1", "1"],
    ["3", "3"],
  ]);
  expect(said).toMatch(new RegExp(`left out 1 of 3 rows.*\\n.*${place}:`));
});

test("every row that is left out is listed", async () => {
  const { said } = await loadRows([choice("A"), ...Array(12).fill(choice(""))], SKIP);
  expect(said).toMatch(/left out 12 of 13 rows[\s\S]*line 11, field[^\n]*\n {2}Also line 12, line 13\./);
});

test("a doubt about the whole file is never skipped", async () => {
  await expect(
    loadRows(
      [1, 2, 9].map((answer) => choice(answer)),
      SKIP,
    ),
  ).rejects.toThrow("--answers index0 or");
  await expect(load(temporaryFile("a.csv", "question,answer\nq,1.200\nq,5"), SKIP)).rejects.toThrow("--decimal");
  await expect(loadRows([choice("F")], SKIP)).rejects.toThrow("No row is left");
});
