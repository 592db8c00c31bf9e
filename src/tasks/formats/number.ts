import { fractionsRoundedTo } from "../answers/fractions.js";
import { numbersIn } from "../answers/numbers.js";
import { lastAnswer, normaliseAnswer, readNumber } from "../answers/read.js";
import { reasoningOf } from "../answers/reasoning.js";
import { CHANGE_NUMBERS } from "../corruption/corruption.js";
import { wrongNumber } from "../corruption/maths.js";
import type { AnswerFormat } from "./format.js";
import { answerLinePatterns, MARKS } from "./stop-rules.js";

const WHOLE_ANSWER = String.raw`[-−]?${MARKS}\.?\d(?:[\d,./]|\}\{)*[%*$}]{0,4}(?: (?!or\b)[a-z]{1,20})?[.*$>)\]}]{0,6}`;

const holdsAnswer = (reasoning: string, answer: string) => numbersIn(reasoning).includes(answer);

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

  reasoningIn: (reply, { question }) => reasoningOf(reply, readNumber(reply, question)),
  holdsAnswer,

  wrongAnswer: ({ answer }, random) => wrongNumber(answer, random),
  corruptionFor: () => CHANGE_NUMBERS,
  stop: { name: "number", version: 1, patterns: (reply) => answerLinePatterns(WHOLE_ANSWER, reply) },
};
