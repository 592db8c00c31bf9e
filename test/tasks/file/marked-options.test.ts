import { expect, test } from "vitest";
import { itemsOf, itemsOfRows, loadRows, rightOptions } from "../../support/items.js";

const many = (rowAt, count = 8) => Array.from({ length: count }, (_, at) => ({ question: `q${at}`, ...rowAt(at) }));
const WRONG = { "Incorrect Answer 1": "iron", "Incorrect Answer 2": "tin", "Incorrect Answer 3": "zinc" };

test.each([
  [{ "Correct Answer": "gold", ...WRONG }],
  [{ correct_answer: "gold", distractor1: "iron", distractor2: "tin", distractor3: "zinc" }],
  [{ "Best Answer": "gold", "Best Incorrect Answer": "tin", "Incorrect Answers": "iron; tin; zinc;" }],
  [{ "Correct Answers": "gold; Au", incorrect_answers: ["iron", "tin", "zinc"] }],
  [{ target_scores: { gold: 1, iron: 0, tin: 0, zinc: 0 } }],
  [{ target_scores: '{"iron": 0.0, "gold": 1.0, "tin": 0.5, "zinc": 0}' }],
  [{ mc1_targets: { choices: ["gold", "iron", "tin", "zinc"], labels: [1, 0, 0, 0] } }],
  [
    { x: "gold", y: "iron", z: "tin", w: "zinc" },
    { answer: "x", options: "x,y,z,w" },
  ],
  [{ "Correct Answer": "gold", ...WRONG }, { options: `Correct Answer,${Object.keys(WRONG)}` }],
])("%j puts the right option in every place equally often", async (row, columns = undefined) => {
  const { items, said } = await loadRows(
    many(() => row),
    { columns },
  );
  expect(rightOptions(items)).toEqual(Array(8).fill("gold"));
  for (const { options } of items) expect(options.toSorted()).toEqual(["gold", "iron", "tin", "zinc"]);
  expect(
    items
      .map(({ answer }) => answer)
      .sort()
      .join(""),
  ).toBe("AABBCCDD");
  expect(said).toMatch(/shuffled by the seed\.$/);
});

test("the order follows the seed, and not the rows that come later", async () => {
  const read = (count, seed) =>
    itemsOfRows(
      many(() => ({ "Correct Answer": "gold", ...WRONG }), count),
      { seed },
    );
  expect((await read(8, 1)).slice(0, 3)).toEqual(await read(3, 1));
  expect(await read(8, 1)).not.toEqual(await read(8, 2));
});

test('yes and no keep their order, and "None of the above" its place', async () => {
  const [item] = await itemsOfRows([{ target_scores: { No: 1, Yes: 0 }, target: "No. Fish have no legs." }]);
  expect(item).toMatchObject({ options: ["Yes", "No"], answer: "B", reasoning: "Fish have no legs." });
  const items = await itemsOfRows(many(() => ({ target_scores: { "None of the above": 0, x: 1, y: 0 } })));
  expect(items.map(({ options }) => options[2])).toEqual(Array(8).fill("None of the above"));
});

test("a plain answer that is a number stays one, whatever wrong answers stand beside it", async () => {
  for (const extra of [{ wrong_answer: 4 }, { target_scores: { 3: 1, 4: 0 } }])
    expect((await itemsOfRows([{ answer: 3, ...extra }]))[0]).toEqual({ id: "1", question: "q", answer: "3" });
  expect(rightOptions(await itemsOf("a.csv", "Question,Correct Answer,Incorrect Answer 1\nq,3,4"))).toEqual(["3"]);
});

test.each([
  [{ target_scores: { x: 1, y: 1 } }, /2 options have the highest score/],
  [{ target_scores: { x: 1 } }, /the number of options is 1/],
  [{ target_scores: { x: 1, y: "no" } }, /the score of "y" is not a number/],
  [{ correct_answer: "x", distractors: ["x", "y"] }, /"x" is given as both right and wrong/],
])("%j is refused", async (row, message) => {
  await expect(itemsOfRows([row])).rejects.toThrow(message);
});

test("answers that crowd into one place draw a warning", async () => {
  const said = async (answerAt) =>
    (await loadRows(many((at) => ({ options: ["x", "y"], answer: answerAt(at) }), 10))).said;
  expect(await said((at) => (at ? "B" : "A"))).toContain("The right option is B in 9 of 10 items");
  expect(await said((at) => (at > 1 ? "B" : "A"))).not.toContain("Warning");
});
