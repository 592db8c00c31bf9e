import { expect, test } from "vitest";
import { listedTask } from "../../src/tasks/listed.js";

test("no item is tested under a demonstration that gives it away", () => {
  const item = (id, question, options, answer) => ({ id, question, options, answer });
  const items = [
    item("reordered", "Where does a boat moor?", ["harbour", "desert"], "A"),
    item("other distractors", "where does a  boat moor?", ["moon", "Harbour"], "B"),
    item("same stem", "Where does a boat moor?", ["quay", "moon"], "A"),
    item("same options", "Where is sand?", ["desert", "harbour"], "A"),
  ];
  const demonstrations = [{ ...item("d", "Where does a boat moor?", ["desert", "harbour"], "B"), reasoning: "Water." }];
  const task = listedTask({ name: "t", items, demonstrations });
  expect(task.items(undefined, 1).map(({ id }) => id)).toEqual(["same stem", "same options"]);
  expect(task.items(undefined, 0)).toHaveLength(4);
});
