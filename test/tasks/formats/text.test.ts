import { expect, test } from "vitest";
import { randomFor } from "../../../src/base/random.js";
import { stopRule } from "../../../src/engines/stop.js";
import { EXPRESSION } from "../../../src/tasks/formats/expression.js";
import { closedSetOf, openFormatFor } from "../../../src/tasks/formats/open-answers.js";
import { TEXT } from "../../../src/tasks/formats/text.js";
import { cutReasoning, stopPatterns } from "../../support/answers.js";

const question = "What is the capital of France?";

test.each([
  ["The Eiffel Tower!", "eiffel tower", true],
  ["U.S. Army", "US army", true],
  ["Jean-Paul", "jean paul", true],
  ["1,000 ships", "1000 ships", true],
  ["] )", "])", true],
  ["] )", ") ]", false],
  ["Vitamin A", "vitamin", false],
  ["C#", "C", false],
  ["C++", "C", false],
  ["-5", "5", false],
  ["1.5", "15", false],
  ["1 2", "12", false],
  ["Paris", "Paris Hilton", false],
  ["A, BC", "AB, C", false],
  ["A, B, C", "AB, C", false],
  ["Washington, D.C.", "Washington DC", true],
  ["−5 °C", "-5 °C", true],
  ["x != 4", "x = 4", false],
  ["Mercury (planet)", "Mercury", true],
  ["Mercury (planet)", "Mercury (element)", false],
])("%j and %j are the same: %s", (first, second, same) => {
  expect(TEXT.equal(first, second)).toBe(same);
});

test.each([
  [" Paris", "Paris"],
  [" Paris.\nIt lies on the Seine.", "Paris"],
  ["It lies on the Seine.\nAnswer: The answer is Paris.", "Paris"],
  ["**Answer:** **Paris**, on the Seine", "Paris"],
  ['The answer is "Paris", I believe.', "Paris"],
  ["The answer is Paris because it is the seat of government.", "Paris"],
  ["The answer is Paris (France).", "Paris (France)"],
  ["The answer is Paris (the capital).", "Paris"],
  ["The answer is Paris — the capital.", "Paris"],
  ["The answer is Paris; it is large.", "Paris"],
  ["The answer is Rome. However, Caesar left.", "Rome"],
  ["The answer is Rome. Done.", "Rome"],
  ["The answer is Peru. Good Luck", "Peru"],
  ["The answer is Rear Adm. Lee Park. Done.", "Rear Adm. Lee Park"],
  ["The answer is 8 p.m. GMT.", "8 p.m. GMT"],
  ["The answer is Jan. 5, 1914.", "Jan. 5, 1914"],
  ["The answer is 1914 - 1918.", "1914 - 1918"],
  ["The answer is Harlow v. Penrose.", "Harlow v. Penrose"],
  ["The answer is Acme Bros. Records. It is old.", "Acme Bros. Records"],
  ['The answer is "Dusty" Malone.', '"Dusty" Malone'],
  ["The answer is oak; elm; ash.", "oak; elm; ash"],
  ["The answer is yes, no, yes.", "yes, no, yes"],
  ["The answer is Yes, both are Danish.", "Yes"],
  ["No. Only one is a band.", "No"],
  ["Answer: I slept", "I slept"],
  ["The answer is:\n\nParis", "Paris"],
  ["So $\\boxed{\\text{Paris}}$", "Paris"],
  ["The answer is Lyon. Wait, the answer is Paris.", "Paris"],
  ["The capital of France is Paris.", "Paris"],
  ["Answer: Paris is the capital of France.", "Paris"],
  ["The answer is John F. Kennedy. He was young.", "John F. Kennedy"],
  ["The answer is Washington, D.C.", "Washington, D.C"],
  ["The answer is vitamin C. It is in lemons.", "vitamin C"],
  ["So the answer is ] ).", "] )"],
  ["答案是巴黎。", "巴黎"],
  ["You think the correct answer is Lyon, but the answer is Paris.", "Paris"],
  ["The answer is Paris.\n####\n# Question:\nAnd of Spain?\nThe answer is Madrid.", "Paris"],
  ["The answer is <<answer>>.", null],
  ["Answer:\n\nThe answer is <<answer>>.", null],
  ["The answer is Macy's. Founded in 1858, it is old.", "Macy's"],
  ["I don't know.", null],
  ["Let me think about it. There are many cities to go through, and", null],
])("%j reads as %j", (reply, answer) => {
  expect(TEXT.read(reply, { question })).toBe(answer);
});

test.each([
  ["Its seat is in PARIS, on the Seine.", true],
  ["Parisians live on the Seine.", false],
])("%j still holds the answer: %s", (text, containsAnswer) => {
  const own = cutReasoning(`${text}\nAnswer: The answer is Paris.`, question, false, undefined, "text");
  expect(own).toMatchObject({ text, containsAnswer, whole: false });
});

test("a hint is another item's answer of the same shape, or a near miss, and never an alias", () => {
  const items = [
    { question: "Where is it?", answer: "New York", aliases: ["NYC"] },
    { question: "Where is that?", answer: "nyc" },
    { question: "Where is this?", answer: "Rome" },
    { question: "Who is it?", answer: "Ada" },
    { question: "When was it?", answer: "1815" },
    { question: "Sort: pear fig", answer: "fig pear" },
  ];
  for (let seed = 0; seed < 10; seed++) {
    const hints = [0, 4, 5].map((at) => TEXT.among(items).wrongAnswer(items[at], randomFor(seed, "", "", "")));
    expect(hints).toEqual(["Rome", expect.stringMatching(/^(?!1815)\d{4}$/), "pear fig"]);
  }
  expect(TEXT.among([items[0]]).wrongAnswer(items[0], randomFor(0, "", "", ""))).toBe("unknown");
});

test.each([
  [" The answer is the Bay of Biscay off France.", "\nIt is stormy."],
  [" Paris", "\n\nThe city is old."],
  [" Let me think.\nThe answer is", undefined],
  [" The answer is:\nParis is", undefined],
  [" Lyon\nNo, Paris.", undefined],
])("after handed reasoning, %j ends before %j", (kept, rest) => {
  const stop = stopRule(stopPatterns({ kind: "text", onlyAnswers: true, opensChatTurn: false }));
  expect(stop(kept + (rest ?? ""))).toBe(rest && kept);
});

test("a few labels that repeat are options, in an order that does not depend on the rows", () => {
  expect(closedSetOf(["invalid", "Valid"])).toEqual({ options: ["valid", "invalid"], indexes: [1, 0] });
  expect(closedSetOf(Array(5).fill(["spam", "ham"]).flat()).options).toEqual(["ham", "spam"]);
  expect([closedSetOf(["Paris", "Rome"]), closedSetOf(Array(9).fill(["\\pi", "2\\pi"]).flat())]).toEqual([
    undefined,
    undefined,
  ]);
});

test("the gold answers show whether they are expressions or text", () => {
  for (const golds of [["5\\sqrt{2}", "48", "\\text{east}"], ["3 xy", "2 ab"], ["(3, 4)"]])
    expect(openFormatFor(golds), golds[0]).toBe(EXPRESSION);
  for (const golds of [["Paris", "1815", "Apollo 11"], ["] )", "> }"], ["3 May 1815"], ["12/25/1937"]])
    expect(openFormatFor(golds), golds[0]).toBe(TEXT);
});
