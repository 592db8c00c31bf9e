import { parquetWriteBuffer } from "hyparquet-writer";
import { expect, test } from "vitest";
import { pull } from "../../../src/tools/pull.js";
import { COMMIT, serveHub } from "../../support/hub-server.js";
import { answersOf, jsonLines, load } from "../../support/items.js";

const lines = (...answers) =>
  Buffer.from(jsonLines(answers.map((answer) => ({ question: `q${answer}`, answer, steps: "s" }))));
const shard = (answer) =>
  Buffer.from(
    parquetWriteBuffer({
      columnData: [
        { name: "question", data: ["q"] },
        { name: "answer", data: [answer] },
      ],
    }),
  );
const CARD = `---
configs:
- config_name: main
  data_files:
  - { split: train, path: "m/a-*" }
  - { split: test, path: "m/b-*" }
- config_name: hard
  data_files: hard (1).jsonl
---
# A card`;
const FILES = {
  "README.md": Buffer.from(CARD),
  "m/a-0.jsonl": lines(11),
  "m/b-0.parquet": shard("12"),
  "m/b-1.parquet": shard("13"),
  "hard (1).jsonl": lines(14),
};

async function read(source, options = {}) {
  const { task, items } = await load(source, {}, options);
  return [task.name, await answersOf(items)];
}

test("the card says which files make a split, and only those are fetched, once", async () => {
  const requests = await serveHub(FILES);
  const { items, said } = await load("hf:owner/repo:main");
  expect(items.map(({ id, answer }) => [id, answer])).toEqual([
    ["1", "12"],
    ["2", "13"],
  ]);
  expect(said).toContain(`hf:owner/repo:main:test at commit ${COMMIT}`);
  const fetched = requests.filter(({ url }) => url.includes("/resolve/")).map(({ file }) => file);
  expect(fetched).toEqual(["README.md", "b-0.parquet", "b-1.parquet"]);

  requests.length = 0;
  expect(await read("hf:owner/repo:main:test", { offline: true })).toEqual(["hf:owner/repo:main:test", ["12", "13"]]);
  await expect(read("hf:owner/repo:hard", { offline: true })).rejects.toThrow("--offline");
  expect(requests).toEqual([]);
  expect(await pull("hf:datasets/owner/repo:hard", undefined, {})).toEqual(["hf:owner/repo:hard:train"]);
  expect(await read("hf:owner/repo:hard", { offline: true })).toEqual(["hf:owner/repo:hard:train", ["14"]]);
  const { task } = await load("hf:owner/repo:main", { demonstrations: "hf:owner/repo:main:train" });
  expect(task.demonstrations(1)[0].answer).toBe("11");
});

test("with no card, the files' names tell the splits", async () => {
  await serveHub({
    "data/train-0.jsonl": lines(11),
    "data/validation-0.jsonl": lines(12),
    "dataset_infos.json": Buffer.from("{}"),
  });
  expect(await read("hf:owner/repo")).toEqual(["hf:owner/repo:validation", ["12"]]);
  expect(await read("hf:owner/repo:train")).toEqual(["hf:owner/repo:train", ["11"]]);
});

test.each([
  ["hf:owner/repo", /several configs.*one of: main, hard/],
  ["hf:owner/repo:mian", /no config "mian".*Did you mean "main"/],
  ["hf:owner/repo:main:dev", /no split "dev".*one of: train, test/],
  ["hf:owner/other", /Check the name hf:owner\/other/],
  ["hf:repo", /names no data set/],
])("%s is refused", async (source, message) => {
  await serveHub(FILES);
  await expect(load(source)).rejects.toThrow(message);
});

test("a data set that is only a script is refused", async () => {
  await serveHub({ "repo.py": Buffer.from("") });
  await expect(load("hf:owner/repo")).rejects.toThrow("runs no loading script");
});
