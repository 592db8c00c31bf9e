import type { Random } from "../../base/random.js";
import { withoutBoxes } from "../answers/boxed.js";
import { sameExpression } from "../answers/maths/equal.js";
import { rationalIn } from "../answers/maths/rational.js";
import { compact, tidyExpression } from "../answers/maths/tidy.js";
import { numbersIn } from "../answers/numbers.js";
import { lastAnswer, readExpression } from "../answers/read.js";
import { reasoningBeforeBox } from "../answers/reasoning.js";
import { roundedValue } from "../answers/two-forms.js";
import { CHANGE_NUMBERS, FLIP_SIGNS, NEGATE } from "../corruption/corruption.js";
import { flipLastSign, hasSigns, withoutStepNumber, wrongNumber } from "../corruption/maths.js";
import type { Item } from "../item.js";
import { stepsOf } from "../steps.js";
import { type AnswerFormat, isRight } from "./format.js";
import { otherAnswers } from "./other-answers.js";
import { answerLinePatterns } from "./stop-rules.js";

const BLANK = "<<answer>>";
const LONGEST = 500;
const LONGEST_STEP = 4000;
const ENDS_IN_A_BOX = String.raw`\\boxed\{[^\n]{1,300}\}[$.*\\)\] ]{0,6}`;
const ANNOUNCED = String.raw`(?<=answer is:? \$)[^\n$]{1,300}\$\.?`;
/** A line with figures, and neither words nor working. */
const BARE = String.raw`(?=[^\n]{0,99}?(?:\d|\\pi))(?![^\n]{0,200}?(?:=|\\begin|(?<![\\{a-z])[a-z]{3}))[^\n]{0,200}[^\s:+{,\\-]`;
const WHOLE_ANSWER = String.raw`(?:(?:\\[([] ?)?${ENDS_IN_A_BOX}|${ANNOUNCED}|${BARE})`;

const isWord = ({ answer }: Item) => /^(?:\\text\{[^\d]*\}|\p{L}{3,})$/u.test(answer);
const unwrapped = (latex: string) => latex.replace(/^\\text\{(.*)\}$/, "$1");

function holdsAnswer(reasoning: string, answer: string): boolean {
  const result = unwrapped(answer.replace(/^[a-z] ?= ?|\\%$/g, ""));
  const value = rationalIn(result);
  if (value) return numbersIn(reasoning).includes(value);
  const sought = compact(result);
  // Spaces part words, but say nothing inside a formula.
  const spelt = [...sought].map((character) => character.replace(/[^\p{L}\d ]/u, "\\$&")).join(" ?");
  const pattern = new RegExp(String.raw`(?<![\w\\^])${spelt}(?![\w^])`);
  const figures = sought.match(/\d/g) ?? [];
  return [...new Set(stepsOf(reasoning))]
    .filter((step) => figures.every((figure) => step.includes(figure)))
    .map((step) => tidyExpression(withoutBoxes(step.slice(-LONGEST_STEP))).replace(/([_^])\{(\w)\}/g, "$1$2"))
    .some((step) => pattern.test(step));
}

/** Near misses first. A base and the denominator 0 are never drawn. */
function* wrongExpressions(gold: string, random: Random): Generator<string> {
  const numbers = [...gold.matchAll(/(?<![\d_]|_\{)\d+/g)];
  for (let draw = 0; draw < 8 && numbers.length > 0; draw++) {
    const { index, 0: digits } = random.pick(numbers);
    const other = wrongNumber(digits, random);
    const base = Number(gold.match(/^\d+_\{?(\d+)/)?.[1] ?? 10);
    const isWritable = [...other].every((digit) => Number(digit) < base) && (other !== "0" || digits === gold);
    if (isWritable) yield gold.slice(0, index) + other + gold.slice(index + digits.length);
  }
  if (/^\(?[A-E]\)?$/.test(gold))
    yield gold.replace(/[A-E]/, (letter) => random.pick([..."ABCDE".replace(letter, "")]));
  yield flipLastSign(gold);
  yield gold.replace(/^(.*= ?)?(-?)/, (_, left = "", minus) => left + (minus ? "" : "-"));
  for (let number = 0; ; number++) yield String(number);
}

function expressionAmong(items: Item[]): AnswerFormat {
  const otherWord = otherAnswers(items.filter(isWord), sameExpression);
  return {
    name: "expression",
    noun: "answer",
    blank: BLANK,
    // Small models copy a blank that is set as mathematics, where they would fill a bare one in.
    conclusion: (answer) => `The answer is ${answer === BLANK ? answer : `$${answer}$`}.`,

    read: (reply, { question }) => lastAnswer(readExpression(reply, question)),
    dropsRemarks: true,
    normalise: tidyExpression,
    accepts: (gold) => gold !== "" && gold.length <= LONGEST,
    equal: sameExpression,
    aliasesOf: (gold) => gold.match(/^[^,]*\\approx ?([^,]+)$/)?.slice(1) ?? [],
    inFormOfGold(answer, reply, { question, gold }) {
      const mayBeRounded = gold.includes(".") && !/^-?[\d.]+$/.test(answer) && /≈|\\approx/.test(reply);
      const rounded = mayBeRounded && roundedValue(readExpression(reply, question));
      return rounded && sameExpression(rounded, gold) ? rounded : answer;
    },

    reasoningIn: (reply, { question }) => reasoningBeforeBox(reply, readExpression(reply, question)),
    holdsAnswer,

    among: expressionAmong,
    wrongAnswer(item, random) {
      if (isWord(item)) return otherWord(item, random) ?? "\\text{none}";
      const candidates = wrongExpressions(item.answer, random);
      let hint: string;
      do hint = candidates.next().value;
      while (isRight(EXPRESSION, item, hint));
      return hint;
    },
    corruptionFor: (reasoning) =>
      /\d/.test(withoutStepNumber(reasoning)) ? CHANGE_NUMBERS : hasSigns(reasoning) ? FLIP_SIGNS : NEGATE,
    stop: { name: "expression", version: 1, patterns: (reply) => answerLinePatterns(WHOLE_ANSWER, reply) },
  };
}

/** Mathematics in LaTeX or as it is typed: a root, a tuple, an interval, a polynomial. */
export const EXPRESSION: AnswerFormat = expressionAmong([]);
