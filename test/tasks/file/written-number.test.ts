import { expect, test } from "vitest";
import { fractionsRoundedTo } from "../../../src/tasks/answers/fractions.js";
import { numberAliases } from "../../../src/tasks/file/number-answers.js";
import { amountIn, amountValue } from "../../../src/tasks/file/written-number.js";

const numberOf = (text) => amountIn(text) && amountValue(amountIn(text), "point");

test.each([
  ["\\frac12", "0.5"],
  ["90^\\circ", "90"],
  ["\\$32,\\!348", "32348"],
  ["15\\mbox{ cm}^2", "15"],
  ["25\\%", "25"],
  ["7 (plums)", "7"],
  ["3 men", "3"],
  ["12 Äpfel", "12"],
  ["($1200.00)", "-1200"],
  ["$ (1,200)", "-1200"],
  ["$5MM", "5000000"],
  ["$2.5 million", "2500000"],
  ["5 mm", "5"],
  ["6123406.5999999996", "6123406.6"],
  ["0.30000001192092896", "0.3"],
  ["3.141592653589793", "3.141592653589793"],
  ...["3 xy", "2 ab", "4 abc", "5 MM", "$5mm", "2 θ", "7 (million)x", "(7)", "2\\pi", "\\log 2", "\\boxed{(3, 4)}"].map(
    (text) => [text, undefined],
  ),
])("the gold answer %s is the number %s", (text, value) => {
  expect(numberOf(text)).toBe(value);
});

test("a percentage has its fraction as an alias", () => {
  expect(["25%", "12.5\\%", "33 1/3 %", "25"].map((text) => numberAliases({ text }, numberOf(text)))).toEqual([
    ["0.25"],
    ["0.125"],
    ["1/3"],
    undefined,
  ]);
});

test.each([
  ["0.6666666667", ["2/3"]],
  ["0.6666666666666666", ["2/3"]],
  ["-1.428571", ["-10/7"]],
  ["0.3333", ["1/3"]],
  ["0.33", []],
  ["0.2501", []],
  ["0.0000001", []],
  ["3.141593", []],
])("%s was rounded from %j", (decimal, fractions) => {
  expect(fractionsRoundedTo(decimal)).toEqual(fractions);
});
