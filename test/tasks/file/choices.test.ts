import { expect, test } from "vitest";
import { answersOf, itemsOfRows } from "../../support/items.js";

const COLOURS = ["red", "it's green", "blue"];
const each = (...names) => Object.fromEntries(names.map((name, index) => [name, COLOURS[index] ?? ""]));
const read = (options, answers, layout = {}) =>
  answersOf(
    itemsOfRows(
      answers.map((answer) => ({ options, answer })),
      layout,
    ),
  );

test.each([
  { options: COLOURS },
  { Choices: JSON.stringify(COLOURS) },
  { options: `['red', "it's green", 'blue']` },
  { options: `['red' 'it\\'s green'\n 'blue']` },
  { options: ["A) red", "B)it's green", "(C) blue"] },
  { options: "red\r\nit's green\r\n\r\nblue" },
  { options: "red | it's green | blue" },
  { options: "A) red B) it's green C) blue" },
  { options: "(a) red, (b) it's green, (c) blue" },
  { options: "a ) red , b ) it's green , c ) blue" },
  { options: "1. red\n2. it's green\n3. blue" },
  { options: { ...each("A", "B", "C"), D: null } },
  { options: { C: "blue", A: "red", B: "it's green" } },
  { choices: { text: COLOURS, label: ["A", "B", "C"] } },
  {
    choices: `{'text': array(['red', "it's green", 'blue'], dtype=object), 'label': array(['A', 'B', 'C'], dtype='<U1')}`,
  },
  { question: { stem: "q", choices: COLOURS.map((text, index) => ({ text, label: "ABC"[index] })) } },
  each("A", "B", "C", "D"),
  each("Option 1", "Option 2", "Option 3"),
  each("choice_a", "choice_b", "choice_c"),
])("options written as %j", async (row) => {
  expect(await itemsOfRows([{ ...row, answer: "B" }])).toEqual([
    { id: "1", question: "q", answer: "B", options: COLOURS },
  ]);
});

test.each([
  [["1.5", "2.5"]],
  [["1:30", "2:30"]],
  [["A.D. 100", "B.C. 100"]],
  [["a - b", "b - a"]],
  [["(1) is true", "(2) is true"]],
  [["(a) only", "(b) and (c)"]],
  [["A. Smith", "C. Jones"]],
])("%j have no prefixes to lose", async (options) => {
  expect((await itemsOfRows([{ options, answer: "A" }]))[0].options).toEqual(options);
});

test.each([
  ["A. Vitamin B. or so\nB. Vitamin C.", ["Vitamin B. or so", "Vitamin C."]],
  ["(A) x (B) y (C) both (A) and (B) do", ["x", "y", "both (A) and (B) do"]],
  ["1. 2.5 2. 3.5", ["2.5", "3.5"]],
])("%j is split at its labels only", async (options, texts) => {
  expect((await itemsOfRows([{ options, answer: "A" }]))[0].options).toEqual(texts);
});

test.each([
  [["A", "c"]],
  [["(A)", "Option C"]],
  [["A) red", "C. blue"]],
  [["Red", "blue."]],
  [[0, 2]],
  [["1.0", "3.0"]],
  [[["A"], "['C']"]],
])("%j are the first and the third", async (answers) => {
  expect(await read(COLOURS, answers)).toEqual(["A", "C"]);
});

test("what could be read two ways needs --answers", async () => {
  await expect(read(COLOURS, [1, 2])).rejects.toThrow(
    /line 1, field "answer": "1" could be an index from 0 \(B\) or an index from 1 \(A\).*--answers index0 or --answers index1/,
  );
  expect(await read(COLOURS, [1, 2], { answers: "index1" })).toEqual(["A", "B"]);
  await expect(read([2, 1, 0], [0, 2])).rejects.toThrow("--answers text or --answers index0");
  await expect(read([2, 1, 5], [1, 2, 3])).rejects.toThrow("--answers text or --answers index1");
  expect(await read([2, 1, 0], [0, 2], { answers: "text" })).toEqual(["C", "A"]);
  await expect(read(["B", "A"], ["A"])).rejects.toThrow("--answers letter or --answers text");
});

test("a number finds its option however it is spelt", async () => {
  expect(await read(["$900", "$1,200"], [1200, "900.0"])).toEqual(["B", "A"]);
});

test("the file's own labels count, and the number of options may vary", async () => {
  const rows = [
    { choices: { text: COLOURS, label: ["1", "2", "3"] }, answerKey: "2" },
    { choices: { text: ["x", "y"], label: ["A", "B"] }, answerKey: "A" },
  ];
  expect(await answersOf(itemsOfRows(rows))).toEqual(["B", "A"]);
  expect(await answersOf(itemsOfRows(rows.slice(0, 1)))).toEqual(["B"]);
});

test.each([
  [COLOURS, ["A", "D"], /line 2, field "answer": "D", read as an option's letter, is none of the 3 options/],
  [COLOURS, [0, 1, 3], /line 3, field "answer": "3", read as an index from 0/],
  [COLOURS, ["A) blue"], /none of the 3 options/],
  [COLOURS, [["A", "B"]], /there are 2 answers/],
  [["5 kg", "6 kg"], ["5 g"], /none of the 2 options/],
  [["x", "x"], ["x"], /more than one option/],
  [["x", "", "z"], ["A"], /field "options": option 2 is empty/],
  [["x"], ["A"], /the number of options is 1/],
  ["red, green", ["A"], /cannot tell the options apart/],
  ["A. Vitamin B. B. Iron C. Zinc", ["A"], /option B could start at two places/],
])("%j with the answers %j is refused", async (options, answers, message) => {
  await expect(read(options, answers)).rejects.toThrow(message);
});

test("items with and without options do not mix", async () => {
  const rows = [{ options: COLOURS, answer: "A" }, { answer: 5 }];
  await expect(itemsOfRows(rows)).rejects.toThrow(/line 2, field "options": this item has no options/);
  await expect(itemsOfRows([rows[0]], { answers: "number" })).rejects.toThrow("has options");
  await expect(itemsOfRows([rows[1]], { answers: "index0" })).rejects.toThrow("has no options");
});

test("true, false, yes and no bring their options", async () => {
  const [first, second] = await itemsOfRows([{ answer: false }, { answer: "TRUE" }]);
  expect([first.options, first.answer, second.answer]).toEqual([["True", "False"], "B", "A"]);
  expect(await itemsOfRows([{ answer: "yes" }])).toMatchObject([{ options: ["Yes", "No"], answer: "A" }]);
  await expect(read(undefined, ["yes", "no", "true"])).rejects.toThrow(/line 3.*"true" is none of Yes, No/);
});
