import { basename } from "node:path";
import { expect, test } from "vitest";
import { folderOf } from "../../support/files.js";
import { jsonLines, load } from "../../support/items.js";

const fileOf = (...answers) => jsonLines(answers.map((answer) => ({ question: `Is it ${answer}?`, answer })));

test("a folder's files are one task, and only one split of them", async () => {
  const { tasks, items, said } = await load(
    folderOf({
      "test/part10.jsonl": fileOf(5, 6),
      "test/part2.csv": "id,question,answer\nx,q,3\n,q,4",
      "train/part2.jsonl": fileOf(1, 2),
      "test/dataset_info.json": "{}",
      "test/~$part2.xlsx": "",
      "README.md": "",
    }),
  );
  expect(tasks).toHaveLength(1);
  expect(items.map(({ id, answer, columns }) => [id, answer, columns.file])).toEqual([
    ["x", "3", "test/part2"],
    ["test/part2/2", "4", "test/part2"],
    ["test/part10/1", "5", "test/part10"],
    ["test/part10/2", "6", "test/part10"],
  ]);
  expect(said).toContain("Only test is read");
});

test("numbers in one file and expressions in another are all expressions", async () => {
  for (const files of [
    { "a/1.json": fileOf(4), "b/1.json": fileOf("x^2") },
    { "a.jsonl": fileOf(4, 5), "b.jsonl": fileOf("x^2", "y^2") },
  ]) {
    const { tasks, items } = await load(folderOf(files));
    expect([tasks.map(({ format }) => format.name), items[0].answer]).toEqual([["expression"], "4"]);
  }
});

test("files with other kinds of answer are a task each", async () => {
  const folder = folderOf({ "count.jsonl": fileOf(4, 5), "lies.jsonl": fileOf("yes", "no") });
  const { tasks } = await load(folder);
  expect(tasks.map(({ name }) => name)).toEqual(["count", "lies"].map((name) => `${basename(folder)}/${name}`));
});

test("a fault is named by its own file", async () => {
  await expect(load(folderOf({ "1.json": fileOf(4), "2.json": fileOf("") }))).rejects.toThrow(/2.json, line 1/);
  await expect(load(folderOf({ "README.md": "" }))).rejects.toThrow("holds no JSONL");
});
