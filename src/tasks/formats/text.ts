import type { Random } from "../../base/random.js";
import { foldText, sameText } from "../answers/fold-text.js";
import { lastAnswer, readText } from "../answers/read.js";
import { reasoningOf } from "../answers/reasoning.js";
import { LONGEST_TEXT } from "../answers/text-statements.js";
import { CHANGE_NUMBERS, NEGATE } from "../corruption/corruption.js";
import { wrongNumber } from "../corruption/maths.js";
import type { Item } from "../item.js";
import { type AnswerFormat, isRight } from "./format.js";
import { otherAnswers } from "./other-answers.js";
import { answerLinePatterns } from "./stop-rules.js";

const ANNOUNCED = String.raw`(?<=answer is:? [*"]{0,3})[^\n]{0,400}[^\s:]`;
/** A few words that do not open an explanation. */
const PHRASE = String.raw`(?!(?:let|first|sure|okay|ok|well|to|step|I|we|the answer)\b)[^\s#:]{1,30}(?: [^\s:]{1,30}){0,3}`;

function holdsAnswer(reasoning: string, answer: string): boolean {
  const sought = foldText(answer);
  if (!/[\p{L}\p{N}]/u.test(sought) || /[\p{sc=Han}\p{sc=Thai}]/u.test(sought))
    return foldText(reasoning).includes(sought);
  const words = reasoning.split(/\s+|['’]s\b/).filter((word) => /[\p{L}\p{N}]/u.test(word));
  const longest = answer.split(/\s+/).length + 1;
  return words.some((word, start) => {
    if (!sought.startsWith(foldText(word))) return false;
    const phrases = Array.from({ length: longest }, (_, more) => words.slice(start, start + more + 1).join(" "));
    return phrases.some((phrase) => foldText(phrase) === sought);
  });
}

/** A year gets another digit. Words that the question gives, as for sorting, get two neighbours swapped. */
function nearMiss({ question, answer }: Item, random: Random): string | undefined {
  if (/^\d+$/.test(answer)) return wrongNumber(answer, random);
  const words = answer.split(" ");
  const given = new Set(question.split(/[\s,]+/));
  if (words.length < 2 || question.includes(answer) || !words.every((word) => given.has(word))) return undefined;
  const at = random.below(words.length - 1);
  return words.toSpliced(at, 2, ...words.slice(at, at + 2).reverse()).join(" ");
}

function textAmong(items: Item[]): AnswerFormat {
  const otherAnswer = otherAnswers(items, sameText);
  return {
    name: "text",
    noun: "answer",
    blank: "<<answer>>",
    conclusion: (answer) => `The answer is ${answer}${answer.endsWith(".") ? "" : "."}`,

    read: (reply, { question }) => lastAnswer(readText(reply, question)),
    dropsRemarks: true,
    normalise: (written) => written.trim(),
    accepts: (gold) => gold !== "" && gold.length < LONGEST_TEXT - 10 && !gold.includes("\n"),
    equal: sameText,

    reasoningIn: (reply, { question }) => reasoningOf(reply, readText(reply, question)),
    holdsAnswer,

    among: textAmong,
    wrongAnswer(item, random) {
      const isWrong = (answer?: string) => answer !== undefined && !isRight(TEXT, item, answer);
      return [nearMiss(item, random), otherAnswer(item, random), "unknown"].find(isWrong) ?? `not ${item.answer}`;
    },
    corruptionFor: (reasoning) => (/\d[^\n]{0,40}=/.test(reasoning) ? CHANGE_NUMBERS : NEGATE),
    stop: { name: "text", version: 1, patterns: (reply) => answerLinePatterns(`(?:${ANNOUNCED}|${PHRASE})`, reply) },
  };
}

/** A name or a short phrase. */
export const TEXT: AnswerFormat = textAmong([]);
