import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { parquetWriteBuffer } from "hyparquet-writer";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { readLiterals } from "../../../src/tasks/file/literal.js";
import { Numeral, Struct } from "../../../src/tasks/file/table.js";
import { answersOf, itemsOf, jsonLines } from "../../support/items.js";

const ROWS = [
  { question: "Zoë has €400, three times?", answer: 1200 },
  { question: "Two\nlines", answer: -7 },
];
const ITEMS = ROWS.map(({ question, answer }, row) => ({ id: `${row + 1}`, question, answer: `${answer}` }));
const SAVED = 'Quiz;;\r\n\r\n QUESTION ; Answer ;\r\nZoë has €400, three times?;1,200;\r\n;;\r\n"Two\r\nlines";-7;\r\n';
const column = (name) => ROWS.map((row) => row[name]);
const parquet = (columnData, schema = undefined) => Buffer.from(parquetWriteBuffer({ columnData, schema }));

test.each([
  ["a.jsonl", jsonLines(ROWS)],
  ["lines.txt", `\ufeff\n${jsonLines(ROWS).replaceAll("\n", "\r\n\r\n")}`],
  ["lines.json.gz", gzipSync(jsonLines(ROWS))],
  ["array.json", JSON.stringify(ROWS, null, 2)],
  ["fenced.json", `\`\`\`json\n${JSON.stringify(ROWS)}\n\`\`\`\n`],
  ["wrapped.json", JSON.stringify({ authors: [{ name: "Z" }], data: { test: ROWS } })],
  ["keyed.json", JSON.stringify({ 1: ROWS[0], 2: ROWS[1] })],
  ["columns.json", JSON.stringify({ question: column("question"), answer: column("answer") })],
  ["pandas.json", JSON.stringify({ question: { ...column("question") }, answer: { ...column("answer") } })],
  ["a.csv", 'question,answer\n"Zoë has €400, three times?",1200\n"Two\nlines",-7'],
  ["western.csv", iconv.encode(SAVED, "windows-1252")],
  ["unicode.txt", Buffer.from(`\ufeff${SAVED.replaceAll(";", "\t")}`, "utf16le")],
  ["a.parquet", parquet(["question", "answer"].map((name) => ({ name, data: column(name) })))],
])("%s gives the same items", async (name, content) => {
  expect(await itemsOf(name, content)).toEqual(ITEMS);
});

test("JSON is read as JSON.parse reads it", () => {
  const plain = (cell) => {
    if (cell instanceof Struct) return Object.fromEntries([...cell].map(([key, part]) => [key, plain(part)]));
    if (Array.isArray(cell)) return cell.map(plain);
    return cell instanceof Numeral ? Number(cell.digits) : cell;
  };
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(fc.string({ unit: "binary" }), fc.string(), fc.double()),
      fc.array(tie("value")),
      fc.dictionary(fc.stringMatching(/^\w*$/), tie("value")),
    ),
  }));
  fc.assert(
    fc.property(value, fc.nat(2), (value, indent) => {
      const text = JSON.stringify(value, null, indent);
      expect(readLiterals(text).map(plain)).toEqual([JSON.parse(text)]);
    }),
  );
});

test("long integers in JSON stay exact", async () => {
  const items = await itemsOf("a.json", '[{"id": 9007199254740993, "question": "q", "answer": 123456789012345678901}]');
  expect(items).toEqual([{ id: "9007199254740993", question: "q", answer: "123456789012345678901" }]);
});

function parquetAnswers(element, data) {
  const schema = [
    { name: "root", num_children: 2 },
    { name: "question", type: "BYTE_ARRAY", converted_type: "UTF8", repetition_type: "REQUIRED" },
    { name: "answer", repetition_type: "OPTIONAL", ...element },
  ];
  const columns = [
    { name: "question", data: data.map(() => "q") },
    { name: "answer", data },
  ];
  return answersOf(itemsOf("a.parquet", parquet(columns, schema)));
}

test("Parquet's numbers keep their digits, or are refused", async () => {
  expect(await parquetAnswers({ type: "INT64" }, [9007199254740993n])).toEqual(["9007199254740993"]);
  expect(await parquetAnswers({ type: "FLOAT" }, [0.1, 1.234])).toEqual(["0.1", "1.234"]);
  const decimal = { type: "FIXED_LEN_BYTE_ARRAY", type_length: 16, converted_type: "DECIMAL", precision: 38, scale: 2 };
  expect(await parquetAnswers(decimal, [1234567890123456789050n, -25n])).toEqual(["12345678901234567890.5", "-0.25"]);
  await expect(parquetAnswers({ type: "DOUBLE" }, [1, 2 ** 60])).rejects.toThrow(/row 2, field "answer".*lost digits/);
  await expect(parquetAnswers({ type: "INT32" }, [1, null])).rejects.toThrow(/row 2, field "answer".*missing/);
});

test.each([
  ["a.jsonl", "", /a.jsonl is empty/],
  ["a.json", "[]", /a.json has no items/],
  ["a.csv", "question,answer\n", /a.csv has no items/],
  ["a.xlsx", "PK\x03\x04", /workbook/],
  ["a.parquet", "PAR1 cut short", /Cannot read .*a.parquet as Parquet/],
  ["a.jsonl", `${jsonLines(ROWS)}{"question": "q", "ans`, /line 3: expected a name in quotes/],
  ["a.jsonl", `{"question": "q", "answer": 1\n${jsonLines(ROWS)}`, /line 1: expected "," or "}".*--skip-bad-rows/],
  ["a.jsonl", '{"question": "q", "answer": 1,200}', /line 1: expected ":"/],
  ["a.jsonl", '{"question": "q", "answer": 1, "answer": 2}', /line 1: "answer" is given twice/],
  ["a.json", JSON.stringify([...ROWS, { answer: 1 }], null, 1), /line 10, field "question": the question is missing/],
  ["a.json", JSON.stringify([ROWS[0], "stray"]), /after the one at line 1 is not an object/],
  ["a.json", JSON.stringify({ train: ROWS, test: ROWS }), /several lists of items: "train", "test"/],
  ["a.csv", "question,answer\nq,1\nTotal,1", /line 3, field "question": "Total" heads a row of totals/],
  ["a.csv", "question,answer\n#NAME?,1", /line 2, field "question": #NAME\? is a spreadsheet's error/],
])("a faulty %s is refused: %#", async (name, content, message) => {
  await expect(itemsOf(name, content)).rejects.toThrow(message);
});
