import { expect, test } from "vitest";
import { readAnswer } from "../../support/answers.js";

const PLACES = ["the desert", "the harbour", "U.S. waters", "the airport"];
const PAIRS = ["4 m, 9 km", "5 m, 7 km", "6 m, 2 km"];
const PARTS = "Find (a) the depth and (b) the distance.";
const FINAL = "<|end|><|start|>assistant<|channel|>final<|message|>";

test.each([
  ["It is \\boxed{2^{6}}.", "64"],
  ["The answer is 10^-2.", "0.01"],
  ["It is \\boxed{(3, 4)}.", null],
  ["The answer is (3, 4).", null],
  [" (3, 4)", null],
  ["It is \\boxed{\\log 2}.", null],
  ["It is \\boxed{90^\\circ}.", "90"],
  ["The answer is 12 m^2.", "12"],
  ["The answer is $5MM.", "5000000"],
  ["The answer is 7,5 litres.", "7.5"],
  ["The answer is 1,250.", "1250"],
  ["The answer is 1.250.", "1.25"],
  ["It holds 30 + 6 = 36.\nThe answer (in digits) is forty-one.", "41"],
  ["It lasts 6 - 2.5 = 3.5 days.\nA: 3", "3", "It is 6 m long. After 3 days 2.5 m is used. How long does it last?"],
  ["A: 5\nB: 7\nTogether they have 12.", "12"],
  ["She needs 7 more, for a total of 20.", "20", "She has 13. How many will she have?"],
  ["She needs 7 more, for a total of 20.", "7", "She has 13. How many more does she need?"],
  ["If it is odd, the answer is 3. If it is even, the answer is 4.", null],
  ["If each has 5, the answer is 20.", "20"],
  ["The answer is 5. If we counted Tom, the answer would be 6.", "5"],
  ["[THINK]Perhaps the answer is 40.[/THINK]There are 48 jars.", "48"],
  ["[THINK]Perhaps the answer is 40.", null],
  ["analysisThe answer is 40. Or 8 more.assistantfinal48", "48"],
  ["analysisThe answer is 40.", null],
  [`<|channel|>analysis<|message|>The answer is 40.${FINAL}48<|return|>`, "48"],
  ["<|channel|>final<|message|>48", "48"],
  ["analysis shows that the answer is 48.", "48"],
])("%j reads as the number %s", (reply, answer, question = "") => {
  expect(readAnswer(reply, question)).toBe(answer);
});

test.each([
  "Die Antwort lautet 11. Das sind 2 Dosen.",
  "La respuesta es 11. Son 2 latas.",
  "La réponse est 11. Il y a 2 boîtes.",
  "Réponse : 11\nIl y a 2 boîtes.",
  "Ответ — 11. Это 2 банки.",
  "Jibu ni 11. Ni mikebe 2.",
  "答案是 11。一共有 2 罐。",
  "答えは11です。缶は2つです。",
  "উত্তর হল ১১। ক্যান ২টি।",
  "సమాధానం 11. డబ్బాలు 2.",
  "คำตอบคือ ๑๑\nมี 2 กระป๋อง",
  "Die Antwort ist 11.\nFrage: Was ist 2 + 7?\nDie Antwort ist 9.",
])("%j reads as 11", (statement) => {
  expect(readAnswer(`2 × 3 = 6.\n${statement}`, "")).toBe("11");
});

test.each([
  ["Die Antwort ist 7,5.", "", "7.5"],
  ["Die Antwort ist 70.000.", "", "70000"],
  ["Die Antwort ist 1.234,5.", "", "1234.5"],
  ["La respuesta es 0,125.", "", "0.125"],
  ["La réponse est 70 000.", "", "70000"],
  ["The answer is 70.000.", "Wie viel verdient er?", "70000"],
  ["The answer is 2,125.", "Wie viel verdient er?", "2125"],
])("with a decimal comma, %j to %j is %s", (reply, question, answer) => {
  expect(readAnswer(reply, question)).toBe(answer);
});

test.each([
  ["Fish cannot climb. Therefore, the answer (Yes or No) is No.", ["Yes", "No"], "B"],
  ["Das passt.\nAntwort:\n\nAntwort: D", PLACES, "D"],
  ["其余都不成立，所以答案是C。", PLACES, "C"],
  ["答えはBです。", PLACES, "B"],
  ["analysisMaybe the answer is A.assistantfinalB", PLACES, "B"],
  ["Boats need water. Therefore, the place is a", PLACES, null],
  ["So the likeliest place is:\n\nC. U.S. waters", PLACES, "C"],
  ["A boat is found at:\n\nB. the harbour\n\nBoats need shelter, which the others lack.", PLACES, "B"],
  ["A. the desert\nIt is dry.\nB. the harbour\nIt is wet, and", PLACES, null],
  ["If it floats, then the answer is (B). If it flies, then the answer is (D).", PLACES, null],
  ["We set 3x - 12 = 0. We can rewrite this as", ["0", "2", "4"], null],
  ["We set 3x - 12 = 0.", ["0", "2", "4"], null],
  ["We set 3x - 12 = 0. So x = 4.", ["0", "2", "4"], "C"],
  ["(a) The depth is 5 m. (b) The distance is 7 km.", PAIRS, null, PARTS],
  ["(a) The depth is in the table. We still need the", PAIRS, null, PARTS],
  ["(b) 5 m, 7 km", PAIRS, "B", PARTS],
])("%j among %j reads as %s", (reply, options, answer, question = "") => {
  expect(readAnswer(reply, question, options)).toBe(answer);
});
