import { expect, test } from "vitest";
import { itemsOfRows } from "../../support/items.js";

const OPTIONS = ["salt", "Vitamin A. or so", "sand"];

test.each([
  ["Which?\nOptions:\n(A) salt\n(B) Vitamin A. or so\n(C) sand", "(B)"],
  ["Which?\n\nA. salt\nB. Vitamin A. or so\nC. sand\nAnswer:", "B"],
  ["Which?\nChoices:\n a) salt\n b) Vitamin A. or so\n c) sand", "b"],
  ["Which? Answer Choices: (A) salt (B) Vitamin A. or so (C) sand", "Vitamin A. or so"],
  ["Which?\nOptions:\n- salt \n- Vitamin A. or so\n- sand", "vitamin a. or so"],
])("the options come out of %j", async (question, answer) => {
  const expected = [{ id: "1", question: "Which?", answer: "B", options: OPTIONS }];
  expect(await itemsOfRows([{ question, answer }])).toEqual(expected);
  for (const columns of [{ options: "question", question: "question" }, { options: "question" }])
    expect(await itemsOfRows([{ question, answer }], { columns })).toEqual(expected);
});

test("statements before the options, and a request after them, stay in the question", async () => {
  const question = "Given:\n(a) x\n(b) y\nWhich hold?\n(A) the first\n(B) the second\nChoose one.";
  expect(await itemsOfRows([{ question, answer: "A" }])).toMatchObject([
    { question: "Given:\n(a) x\n(b) y\nWhich hold?\nChoose one.", options: ["the first", "the second"] },
  ]);
});

test("a list that the answer is not from is no list of options", async () => {
  for (const answer of [7, "Paris"])
    for (const question of ["Use:\n- 3\n- 4", "Parts:\n(a) one\n(b) two"])
      expect(await itemsOfRows([{ question, answer }])).toEqual([{ id: "1", question, answer: `${answer}` }]);
  const columns = { options: "question" };
  await expect(itemsOfRows([{ question: "a\nb\nc", answer: "A" }], { columns })).rejects.toThrow("ends in options");
});

test("a heading in a column of options is not one of them", async () => {
  const [item] = await itemsOfRows([{ options: "Options:\n(A) x\n(B) y", answer: "(A)" }]);
  expect(item).toMatchObject({ options: ["x", "y"], answer: "A" });
});
