import { fractionsRoundedTo } from "../answers/fractions.js";
import { numbersIn } from "../answers/numbers.js";
import { lastAnswer, normaliseAnswer, readNumber } from "../answers/read.js";
import { reasoningOf } from "../answers/reasoning.js";
import { roundedValue, shareOf } from "../answers/two-forms.js";
import { CHANGE_NUMBERS } from "../corruption/corruption.js";
import { wrongNumber } from "../corruption/maths.js";
import type { AnswerFormat, Scored } from "./format.js";
import { answerLinePatterns, MARKS } from "./stop-rules.js";

const WHOLE_ANSWER = String.raw`[-−]?${MARKS}\.?\d(?:[\d,./]|\}\{)*[%*$}]{0,4}(?: (?!or\b)[a-z]{1,20})?[.*$>)\]}]{0,6}`;

const holdsAnswer = (reasoning: string, answer: string) => numbersIn(reasoning).includes(answer);

const isBelowOne = (number: string) => {
  const [top = 0, bottom = 1] = number.split("/").map(Number);
  return Math.abs(top) < bottom;
};

function inFormOfGold(answer: string, reply: string, { question, gold, aliases }: Scored): string {
  if (answer === gold || !/[./]|^1$/.test(gold)) return answer;
  const reading = readNumber(reply, question);
  if (answer.includes("/") && roundedValue(reading) === gold) return gold;
  // A gold answer that has aliases was written as a percentage itself.
  const share = aliases ? undefined : shareOf(answer, reading);
  return share && (share === gold || (isBelowOne(gold) && !isBelowOne(answer))) ? share : answer;
}

/** An integer, a decimal or a fraction, as a word problem has. */
export const NUMBER: AnswerFormat = {
  name: "number",
  noun: "answer",
  blank: "<<answer>>",
  conclusion: (answer) => `The answer is ${answer}.`,

  read: (reply, { question }) => lastAnswer(readNumber(reply, question)),
  normalise: normaliseAnswer,
  accepts: (gold) => /^-?[\d./]+$/.test(gold),
  aliasesOf: fractionsRoundedTo,
  inFormOfGold,

  reasoningIn: (reply, { question }) => reasoningOf(reply, readNumber(reply, question)),
  holdsAnswer,

  wrongAnswer: ({ answer }, random) => wrongNumber(answer, random),
  corruptionFor: () => CHANGE_NUMBERS,
  stop: { name: "number", version: 1, patterns: (reply) => answerLinePatterns(WHOLE_ANSWER, reply) },
};
