import { CONCLUDING } from "./cues.js";
import { numbersIn } from "./numbers.js";
import { type Clues, pickNumber } from "./pick-number.js";
import type { Sentence, Statement } from "./sentences.js";

export type Asked = Omit<Clues, "stressed">;

export const WORKING = /= ?-?\.?\d/;
export const ASIDE =
  /^(?:(?:explanation|reasoning|note|check|verification|proof)(?::|$)|(?:to|let's|let me|we can) (?:double[- ])?(?:check|verify)|note that)/i;

const NAMES_RESULT = /\b(?:sum|product|result|total)\b[^=?]{0,200}?(?:\b(?:is|equals|be)\b|:)/i;
/** A conclusion that a passing remark after it does not replace. */
const FIRM = /^(?:therefore|thus|hence|in (?:summary|conclusion))\b|\b(?:sum|product)\b/i;
const ABOUT_THE_WORK = /\b(?:steps?|digits?|checked|hope|decimal places?)\b/i;

export function askedIn(question: string): Asked {
  const counted = question.match(/\bhow many (?:(?:more|fewer|total) )?([a-z]{3,}?)(?:e?s)?\b/i)?.[1];
  const asksDifference = /\bhow (?:many|much) (?:\w+ )?(?:more|additional|extra)\b/i.test(question);
  return { given: new Set(numbersIn(question)), counted: counted?.toLowerCase(), asksDifference };
}

export function cluesFor(sentences: Sentence[], index: number, asked: Asked): Clues {
  const bold = sentences[index]?.written.match(/\*\*[^*]{1,60}\*\*/g)?.slice(0, 9) ?? [];
  const stressed = bold.flatMap(numbersIn);
  if (stressed.length > 0) return { ...asked, stressed };
  const working = sentences.slice(Math.max(0, index - 3), index).findLast(({ text }) => WORKING.test(text));
  return { ...asked, stressed: working ? [pickNumber(working.text, { ...asked, stressed }) ?? null] : [] };
}

function lastArrival(sentences: Sentence[], from: number, to: number, asked: Asked): Statement | undefined {
  let remark: Statement | undefined;
  for (let index = to - 1; index >= from; index--) {
    const text = sentences[index]?.text ?? "";
    if (!/\d/.test(text) || /[?:]$/.test(text)) continue;
    const works = /[=≈]/.test(text);
    const concludes = CONCLUDING.test(text) || NAMES_RESULT.test(text);
    if (!works && !concludes && (remark || (sentences.length > 1 && ABOUT_THE_WORK.test(text)))) continue;

    const clues = cluesFor(sentences, index, asked);
    const answer = pickNumber(text, clues);
    if (answer === undefined) continue;
    const statement: Statement = { first: index, last: index, answer, kind: works ? "worked" : "concluded" };
    if (works || concludes) return remark && (works || !FIRM.test(text)) ? remark : statement;
    const repeatsQuestion = answer !== null && asked.given.has(answer) && !clues.stressed.includes(answer);
    const isCounted = text.includes(`${answer} ${asked.counted}`) && index === to - 1;
    if (!repeatsQuestion || isCounted || sentences.length === 1 || !/\p{L}/u.test(text)) remark = statement;
  }
  return remark;
}

/** The last sentence that arrives at a number. A check or an explanation after it does not count. */
export function closingStatement(sentences: Sentence[], from: number, asked: Asked): Statement | undefined {
  const aside = sentences.findIndex(({ text }, index) => index > from && ASIDE.test(text));
  const earlier = aside < 0 ? undefined : lastArrival(sentences, from, aside, asked);
  const latest = lastArrival(sentences, from, sentences.length, asked);
  const concludesAgain = latest?.kind === "concluded" && CONCLUDING.test(sentences[latest.first]?.text ?? "");
  return earlier?.answer && !concludesAgain ? earlier : latest;
}
