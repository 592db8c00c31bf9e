import { expect, test } from "vitest";
import { temporaryFile } from "../../support/files.js";
import { itemsOf, load } from "../../support/items.js";
import { workbook } from "../../support/workbook.js";

const pairs = (items) => items.map(({ question, answer }) => [question, answer]);
const SUMS = [
  ["Two, and two?", "4"],
  ["How many pens?", "1250"],
];

test.each([
  ["a.tsv", "Two, and two?\t4\nHow many pens?\t1,250\n"],
  ["a.csv", 'Quiz\n\n"Two, and two?",4\nHow many pens?,"1,250"'],
  ["a.csv", "7;4;Two, and two?\n8;1250;How many pens?", { question: "3", answer: "2" }],
  ["a.csv", "Nr;Lösung;Frage\n7;4;Two, and two?\n8;1250;How many pens?", { question: "3", answer: "2" }],
  ["a.csv", ',answer,question\n7,4,"Two, and two?"\n8,1250,How many pens?', { question: "3", answer: "2" }],
  ["a.csv", '0,1\n"Two, and two?",4\nHow many pens?,1250', { question: "0", answer: "1" }],
  [
    "a.xlsx",
    workbook({
      One: [
        ["Two, and two?", 4],
        ["How many pens?", 1250],
      ],
    }),
  ],
  [
    "a.xlsx",
    workbook({
      Notes: [["Read me"]],
      Quiz: [
        ["Title"],
        [],
        [null, "Question", "Answer"],
        [null, "Two, and two?", 4],
        [],
        [null, "How many pens?", 1250],
      ],
    }),
  ],
])("%s gives the same items: %#", async (name, content, columns = undefined) => {
  expect(pairs(await itemsOf(name, content, { columns }))).toEqual(SUMS);
});

test("a question, options and a letter need no header, even where the options look like one", async () => {
  const { items, said } = await load(
    temporaryFile("a.csv", "Which is wet?,sand,rain,B\nWhich comes first?,input,output,A"),
  );
  expect(items).toEqual([
    { id: "1", question: "Which is wet?", options: ["sand", "rain"], answer: "B" },
    { id: "2", question: "Which comes first?", options: ["input", "output"], answer: "A" },
  ]);
  expect(said).toContain("has no header");
});

test("an unknown header never becomes an item", async () => {
  await expect(itemsOf("a.csv", "Exported,2024\nHow many?,3")).rejects.toThrow("has no header");
  await expect(itemsOf("a.csv", "Frage,Lösung\nWo?,Paris")).rejects.toThrow(
    /line 1 has "Frage", "Lösung".*question=Frage --column answer=Lösung/,
  );
  await expect(
    itemsOf(
      "a.xlsx",
      workbook({
        A: [
          ["Frage", "Lösung"],
          ["Wo?", 1],
        ],
      }),
    ),
  ).rejects.toThrow('"Frage", "Lösung"');
});

test("a workbook's numbers are those that it shows, and its faults are named by row", async () => {
  const read = (...answers) =>
    itemsOf("a.xlsx", workbook({ A: [["question", "answer"], ...answers.map((one) => ["q", one])] }));
  expect(await read({ stored: "7.0000000000000007E-2" }, 1.234)).toMatchObject([
    { answer: "0.07" },
    { answer: "1.234" },
  ]);
  expect(await read(true, false)).toMatchObject([{ options: ["True", "False"], answer: "A" }, { answer: "B" }]);
  await expect(read(1, { stored: "1.23456789012345E+17" })).rejects.toThrow(/row 3, field "answer".*lost digits/);
});

test("a workbook's sheets are joined, each item with its sheet", async () => {
  const sheet = (answer) => [
    ["question", "answer"],
    ["q", answer],
    ["r", answer],
  ];
  const items = await itemsOf("a.xlsx", workbook({ Easy: sheet(1), Hard: sheet(2) }));
  expect(items.at(-1)).toEqual({ id: "Hard/2", question: "r", answer: "2", columns: { sheet: "Hard" } });
});
