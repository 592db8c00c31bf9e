import { truncateSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { z } from "zod";
import { readBytes } from "../../src/base/files/bytes.js";
import { LineCutter } from "../../src/base/files/lines.js";
import { readJsonFile } from "../../src/base/json-file.js";
import { LIMITS } from "../../src/base/limits.js";
import { parseJson } from "../../src/base/parse-json.js";
import { parseSpec } from "../../src/run/spec/spec.js";
import { readLatest } from "../../src/store/json-log.js";
import { temporaryFile } from "../support/files.js";
import { readItems } from "../support/items.js";

const itemOf = (length) => ({ id: "1", question: "q".repeat(length), answer: "1" });

test("a data file that is too large is refused unread, and so is one that unpacks or streams past the limit", async () => {
  const sparse = temporaryFile("huge.csv", "");
  truncateSync(sparse, LIMITS.dataFileBytes + 1);
  await expect(readItems(sparse)).rejects.toThrow("larger than the limit of 530 MB");
  const packed = temporaryFile("a.gz", gzipSync(Buffer.alloc(1e6 + 1)));
  expect(() => readBytes(packed, 1e6)).toThrow("1 MB once unpacked");
  expect(readBytes(packed, 1e6 + 1)).toHaveLength(1e6 + 1);
  expect(() => readBytes("/dev/zero", 1e6)).toThrow("larger than the limit");
});

test("an item may be as long as the limit, and no longer", async () => {
  const fileOf = (length) => temporaryFile("items.jsonl", JSON.stringify(itemOf(length)));
  expect((await readItems(fileOf(LIMITS.itemCharacters)))[0].question).toHaveLength(LIMITS.itemCharacters);
  await expect(readItems(fileOf(LIMITS.itemCharacters + 1))).rejects.toThrow(
    /line 1, field "question".*limit of 5000000/,
  );
  const tasks = { name: "t", items: [itemOf(LIMITS.itemCharacters + 1)] };
  expect(() => parseSpec({ models: "m", tasks })).toThrow(/items.0.question.*limit of 5000000/);
});

test("a string of millions of escapes is read", async () => {
  const file = temporaryFile("items.jsonl", JSON.stringify({ question: `a${"\n".repeat(4e6)}b`, answer: 1 }));
  expect((await readItems(file))[0].question).toHaveLength(4e6 + 2);
});

test("nesting is refused by line", async () => {
  await expect(readItems(temporaryFile("deep.json", `\n${"[".repeat(1e5)}`))).rejects.toThrow(/line 2.*limit of 100/);
});

test("JSON may nest as deep as the limit and no deeper, whatever its strings hold", () => {
  const nested = (depth) => `${'["\\\\", "\\"]]", '.repeat(depth)}"${"[".repeat(200)}"${"]".repeat(depth)}`;
  expect(parseJson(nested(LIMITS.nesting))).toEqual(JSON.parse(nested(LIMITS.nesting)));
  const file = temporaryFile("deep.jsonl", `${nested(LIMITS.nesting + 1)}\n`);
  expect(() => readJsonFile(file, z.unknown(), "")).toThrow(/deep.jsonl.*limit of 100/);
  expect(() => readLatest(file, { schema: z.array(z.unknown()), keyOf: String, remedy: "" })).toThrow(
    /line 1.*limit of 100/,
  );
});

test("a line is refused by number as soon as it passes the limit", () => {
  const cutter = new LineCutter("log", 1e6);
  expect([...cutter.linesEndingIn(Buffer.from(`a\n${"b".repeat(1e6)}`))]).toHaveLength(1);
  expect(() => [...cutter.linesEndingIn(Buffer.from("b"))]).toThrow("log, line 2, is longer than the limit of 1 MB");
});
