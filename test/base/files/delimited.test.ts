import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readDelimited } from "../../../src/base/files/delimited.js";
import { temporaryFile } from "../../support/files.js";

const read = (content) => readDelimited(temporaryFile("a.csv", content), (cells) => cells.includes("Name"));
const valuesIn = (content) => read(content).rows.map(({ values }) => values);

test.each([
  ["commas", 'Name,Size\n"a, b",1\nc,\n'],
  ["semicolons", "Name;Size\r\na, b;1\r\nc;"],
  ["tabs", "Name\tSize\na, b\t1\nc\n"],
  ["a sep= line", "sep=:\nName:Size\na, b:1\nc:\n"],
  ["title and blank rows", '"Sizes, 2024;;\n\n;;\nName;Size;\n\na, b;1;\n;;\nc;;\n \n'],
  ["padding", ' Name , "Size" \n "a, b" , 1 \nc , \n'],
  ["an unnamed index and empty columns", ',Name,Size,,\n0,"a, b",1,,\n1,c,,,\n'],
  ["a delimiter after each row", 'Name,Size\n"a, b",1,\nc,,\n'],
  ["a repeated header", 'Name,Size\n"a, b",1\n\ufeffName,Size\nc,\n'],
])("a table with %s", (_, content) => {
  expect(read(content).columns).toEqual(["Name", "Size"]);
  expect(valuesIn(content)).toEqual([
    { Name: "a, b", Size: "1" },
    { Name: "c", Size: "" },
  ]);
});

test("a row's line is where it starts", () => {
  expect(read('Title\n\nName,Size\n"a\n\nb",1\n\nc,2').rows.map(({ line }) => line)).toEqual([4, 8]);
});

test("stray quotes are text", () => {
  expect(valuesIn('Name\tSize\n5" nails\t1\n"Hi" she said\t2').map(({ Name }) => Name)).toEqual([
    '5" nails',
    '"Hi" she said',
  ]);
});

test("any cells survive the round trip", () => {
  const cell = fc.string({ unit: fc.constantFrom(...'ab1 ,;\t\n"é') }).map((text) => text.trim());
  const rows = fc.array(fc.record({ Name: cell, Note: cell, Size: cell.filter(Boolean) }), { minLength: 1 });
  fc.assert(
    fc.property(rows, fc.constantFrom(",", ";", "\t"), (rows, delimiter) => {
      expect(valuesIn(stringify(rows, { header: true, delimiter }))).toEqual(rows);
    }),
  );
});

test.each([
  ["\n\n", /a.csv is empty/],
  ["Title\nNom;Taille\na;1", /line 2 has "Nom", "Taille"/],
  ["Name,Size,Size\na,1,2", /line 1: two columns are called "Size"/],
  ["Name,Size\na,1,200", /line 2: the row has 3 cells, but the header has 2/],
  ["Name,Size,Note\na,1,\nb,1,200,", /line 3: the row has 4 cells/],
  ['Name,Size\na,1\n"b,2\nc,3', /line 3: the quotes do not pair up/],
  ['Name,Size\n"a,1\n"b",2', /line 2: the quotes do not pair up/],
])("%j is refused", (content, message) => {
  expect(() => read(content)).toThrow(message);
});
