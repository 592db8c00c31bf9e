import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { answersOf, itemsOf, itemsOfRows } from "../../support/items.js";

function read(answers, delimiter = ",", layout = {}) {
  const rows = answers.map((answer) => ({ question: "q", answer }));
  return answersOf(itemsOf("a.csv", stringify(rows, { header: true, delimiter }), layout));
}

test.each([
  ...["1,200", "1 200", "1\u202f200", "1'200", "$1,200.00", "1200 €", "USD 1200", "+1200."].map((one) => [one, "1200"]),
  ...["1.2e3", "1.200E+03", '="1200"', "'1200", "１２００", "$\\boxed{1200}$"].map((one) => [one, "1200"]),
  ...["−5", "-$5", "$-5", "-5 °C"].map((one) => [one, "-5"]),
  ...["18 eggs", "18%", "18 km/h", "18 m²", "18 square feet", "018"].map((one) => [one, "18"]),
  ...[".75", "3/4", "\\frac{6}{8}", "7.5e-1"].map((one) => [one, "0.75"]),
  ["1 1/3", "4/3"],
  ["3.142", "3.142"],
  ["1,20,000", "120000"],
  ["0.30000000000000004", "0.3"],
  ["123456789012345678901234", "123456789012345678901234"],
])("%s is %s", async (written, value) => {
  expect(await read([written])).toEqual([value]);
});

test.each([
  ...["Paris", "$5m", "5k", "2x", "2 pi", "3 or 4", "3 4", "10²", "1½", "1/0", "3:30", "1,2,3", "(7)"].map((one) => [
    one,
    /is not a number.*--answers text/,
  ]),
  ["02-Jan", /is a date/],
  ["1/2/2024", /is a date/],
  ["B", /looks like an option's letter/],
  ["", /the answer is missing/],
  ["NaN", /the answer is missing/],
  ["1.23457E+17", /lost digits/],
  ["1.23457E+11", /lost digits/],
  ["1.2345678901234568e+17", /lost digits/],
  ["123456789012345000", /only zeros after 15 digits/],
  ["1.200", /could be 1.2 or 1200.*--decimal comma/],
  ["1,5", /--decimal comma/],
])("%j is refused", async (written, message) => {
  await expect(read(["12", written, "13"])).rejects.toThrow(
    new RegExp(`a.csv, line 3, field "answer": .*${message.source}`),
  );
});

test("long numbers that end in zeros pass if they are round, or if others show all their digits", async () => {
  for (const exact of [["5000000000000000000"], ["123456789012345000", "123456789012345678"]])
    expect(await read(exact)).toEqual(exact);
  expect(await read(["123456789012345000"], ",", { answers: "number" })).toHaveLength(1);
});

test("other answers, or the layout, settle the decimal mark", async () => {
  expect(await read(["1.234E+03"], "\t")).toEqual(["1234"]);
  expect(await read(["1.200", "2.5"])).toEqual(["1.2", "2.5"]);
  expect(await read(["1.200", "2,5", "1,125"], ";")).toEqual(["1200", "2.5", "1.125"]);
  expect(await read(["1,200", "1,125", "7"], ";")).toEqual(["1200", "1125", "7"]);
  expect(await read(["1.200", "1,5"], ",", { decimal: "comma" })).toEqual(["1200", "1.5"]);
  expect(await read(["1.200"], ";", { decimal: "point" })).toEqual(["1.2"]);
  expect(await answersOf(itemsOfRows([{ answer: 1.125 }], { decimal: "comma" }))).toEqual(["1.125"]);
  for (const answers of [["1,125", "7"], ["1.125"], ["1,200", "3,000"]])
    for (const delimiter of ";\t") await expect(read(answers, delimiter)).rejects.toThrow("--decimal point");
  await expect(read(["1.5", "2,5"], ";")).rejects.toThrow(/line 3.*write all one way/);
  await expect(read(["1.5"], ",", { decimal: "comma" })).rejects.toThrow("not a number with a decimal comma");
});

test("numbers as a locale writes them are read rightly or refused", async () => {
  const number = fc.tuple(fc.integer({ min: -2e6, max: 2e6 }), fc.nat(3)).map(([size, places]) => size / 10 ** places);
  const locale = fc.constantFrom(["en-US", ","], ["en-US", "\t"], ["de-DE", ";"], ["fr-FR", "\t"], ["de-CH", ";"]);
  await fc.assert(
    fc.asyncProperty(fc.array(number, { minLength: 1, maxLength: 3 }), locale, async (numbers, [locale, delimiter]) => {
      const written = numbers.map((number) => number.toLocaleString(locale));
      const result = await read(written, delimiter).catch(({ message }) => message);
      expect(result).toEqual(Array.isArray(result) ? numbers.map(String) : expect.stringContaining("--decimal"));
    }),
  );
});

test("small numbers that may be indexes into unrecognised options need --answers", async () => {
  const rows = [0, 1].map((answer) => ({ Auswahl: ["x", "y"], answer }));
  await expect(itemsOfRows(rows)).rejects.toThrow(/index into options such as "Auswahl".*--answers number/);
  await expect(itemsOfRows([{ sol1: "x", sol2: "y", answer: 1 }])).rejects.toThrow('such as "sol1"');
  await expect(itemsOfRows([{ label: 1 }])).rejects.toThrow("options that are missing");
  expect(await answersOf(itemsOfRows(rows, { answers: "number" }))).toEqual(["0", "1"]);
});
