import fc from "fast-check";
import { expect, test } from "vitest";
import { uniqueIds } from "../../../src/tasks/file/ids.js";
import { itemsOf, itemsOfRows, jsonLines } from "../../support/items.js";

const GERMAN = "Titel\nNr;Frage;x;y;Lösung\n7;Was?;ja;nein;nein";
const MAPPED = { id: "nr", question: "Frage", answer: "LÖSUNG", options: "x, y" };

test("usual names are recognised in any spelling", async () => {
  const content = "Question ID,Passage,PROBLEM,Correct Answer (number),Solution,Notes\n7,c,q,12,r,n";
  expect(await itemsOf("a.csv", content)).toEqual([
    { id: "7", context: "c", question: "q", answer: "12", reasoning: "r", columns: { Notes: "n" } },
  ]);
});

test("columns can be mapped, to a member of an object too, or left out", async () => {
  expect(await itemsOf("a.csv", GERMAN, { columns: MAPPED })).toEqual([
    { id: "7", question: "Was?", answer: "B", options: ["ja", "nein"] },
  ]);
  const columns = { answer: "meta.sum", options: "" };
  expect(await itemsOfRows([{ a: 5, b: 7, meta: { sum: 12 } }], { columns })).toEqual([
    { id: "1", question: "q", answer: "12", columns: { a: "5", b: "7" } },
  ]);
});

test("a column that is missing or in doubt is refused with those that there are", async () => {
  const german = (columns) => expect(itemsOf("a.csv", GERMAN, { columns })).rejects;
  await german({}).toThrow(
    /line 2 has "Nr", "Frage", "x", "y", "Lösung".*--column question=Frage --column answer=Lösung/,
  );
  await german({ ...MAPPED, question: "Fragen" }).toThrow(
    /has "Nr", "Frage".*no column "Fragen".*--column question=Frage\./,
  );
  await german({ ...MAPPED, options: "x,z" }).toThrow(/no column "z" for the options; it has "Nr", "Frage"/);
  await expect(itemsOfRows([{ A: 1, B: 2 }])).rejects.toThrow(/no column for the answer; it has "question", "A", "B"/);
  await expect(itemsOfRows([{ prompt: "p", answer: 1 }])).rejects.toThrow('"question", "prompt" could be the question');
  await expect(itemsOfRows([{ A: 1, B: 2, D: 3, answer: "A" }])).rejects.toThrow("not clear which");
});

test("steps before #### are the reasoning, with no notes and no answer statement", async () => {
  const rows = [
    { answer: "2*600 = $<<2*600=1200>>1200.\nDone.\n#### 1,200" },
    { answer: 5, reasoning: ["Add 2 and 3.", "So the answer is 5."] },
  ];
  expect(await itemsOfRows(rows)).toMatchObject([
    { answer: "1200", reasoning: "2*600 = $1200.\nDone." },
    { answer: "5", reasoning: "Add 2 and 3." },
  ]);
});

test.each([
  [[" All A are B ", "", 'X says "no."']],
  [`['All A are B', 'X says "no."']`],
  ['All A are B\nX says "no."'],
])("the premises %j and a conclusion make a FOLIO item", async (premises) => {
  expect(await itemsOf("a.jsonl", jsonLines([{ premises, conclusion: "X is B.", label: "Unknown" }]))).toEqual([
    {
      id: "1",
      context: 'All A are B. X says "no."',
      question: "Based on the above information, is the following statement true, false, or uncertain? X is B.",
      options: ["True", "False", "Uncertain"],
      answer: "C",
    },
  ]);
});

test("ids come out unique, and the first with an id keeps it", () => {
  expect(uniqueIds(["7", "7", "", "7-2", "3", "7"])).toEqual(["7", "7-3", "3-2", "7-2", "3", "7-4"]);
  fc.assert(
    fc.property(fc.array(fc.constantFrom("", "1", "2", "1-2", "2-2")), (written) => {
      const ids = uniqueIds(written);
      expect(new Set(ids).size).toBe(written.length);
      for (const id of written.filter(Boolean)) expect(ids[written.indexOf(id)]).toBe(id);
    }),
  );
});

test.each([
  [{ question: "q", problem: "q", answer: 4 }, "q"],
  [{ question: "q", answer: null, label: "", target: 4 }, "q"],
  [{ instruction: "q", input: "", answer: 4 }, "q"],
  [{ instruction: "Add.", input: "2, 2", answer: 4 }, "Add.\n2, 2"],
  [{ sQuestion: " q ", lEquations: ["X=2+2"], lSolutions: [4] }, "q"],
])("the columns of %j leave no doubt", async (row, question) => {
  expect(await itemsOf("a.jsonl", jsonLines([row]))).toMatchObject([{ question, answer: "4" }]);
});

test("an item keeps its other columns, and an id that it had to give up", async () => {
  const row = { id: 7, answer: 12, level: 2, tags: ["a", 1], meta: { source: "s" }, note: null };
  const columns = { level: "2", tags: '["a", 1]', "meta.source": "s" };
  expect((await itemsOfRows([row, row])).map((item) => [item.id, item.columns])).toEqual([
    ["7", columns],
    ["7-2", { id: "7", ...columns }],
  ]);
});
