import { withoutMarkup } from "../tasks/answers/markup.js";
import { quantitiesInWords } from "../tasks/answers/number-words.js";
import { numbersIn } from "../tasks/answers/numbers.js";
import { type AnswerFormat, sameAnswer } from "../tasks/formats/format.js";
import type { Asked } from "../tasks/item.js";
import { stepsOf } from "../tasks/steps.js";

/** Why a pair is left out. Folders and exports hold these words. */
const LEFT_OUT = {
  none: "the rewriter gave no paraphrase of a step",
  number: "the paraphrase changed a number",
  claim: "the paraphrase reversed a claim",
  term: "the paraphrase swapped one of the question's names or terms for another",
  conclusion: "the paraphrase changed the conclusion",
  copied: "the rewriter copied most steps word for word",
  noProse: "the reasoning has no sentence to restate",
};

const STEP_MARK = /^\s*(?:[-*•]\s+|#+\s+|(?:step )?\d{1,3}[.):]\s+)*/i;
const CALCULATION = /\d[\d.]*(?:[-+*/=]\d[\d.]*)+/g;
const NEGATION = /\b(?:not|no|never|none|neither|cannot|false|untrue|incorrect|invalid|impossible)\b|n['’]t\b/gi;
const OPPOSITES = [
  [/\b(?:more|greater|larger|bigger|higher)\b/i, /\b(?:less|fewer|smaller|lower)\b/i],
  [/\b(?:add(?:s|ed|ing)?|plus)\b/i, /\b(?:subtract(?:s|ed|ing)?|minus)\b/i],
  [/\b(?:multipl\w+|times)\b/i, /\bdivid\w+/i],
  [/\b(?:all|every|each)\b/i, /\bsome\b/i],
  [/\btrue\b/i, /\b(?:uncertain|unknown)\b/i],
  [/\bbefore\b/i, /\bafter\b/i],
] as const;

const SMALL_WORDS = new Set(
  `the and are was were has have had does did not for that this then than there with from will can she her his its they
  their them you how many much what each all since because therefore thus hence now next first total`.split(/\s+/),
);

const wordsIn = (text: string): string[] => text.toLowerCase().match(/\p{L}{3,}/gu) ?? [];
const spelling = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
const spelledIn = (text: string) => quantitiesInWords(withoutMarkup(text)).flatMap(({ value }) => value ?? []);

function hasNumbersOf(text: string, other: string): boolean {
  const held = [...numbersIn(text), ...spelledIn(text)];
  // "One" comes and goes as a pronoun.
  return [...numbersIn(other), ...spelledIn(other).filter((value) => value !== "1")].every((n) => held.includes(n));
}

function calculationsIn(text: string): string[] {
  const bare = text
    .replace(/[ ,$]/g, "")
    .replace(/(?<=\d)[x×](?=\d)/g, "*")
    .replaceAll("÷", "/");
  return (bare.match(CALCULATION) ?? []).map((found) => found.replace(/\.$/, ""));
}

/** The same numbers can make another sum: 12 - 5 = 7 is not 7 - 5 = 12. */
function keepsNumbers(before: string, after: string): boolean {
  const known = calculationsIn(before);
  const isKnown = (calculation: string) => known.length === 0 || known.some((one) => one.includes(calculation));
  return hasNumbersOf(before, after) && hasNumbersOf(after, before) && calculationsIn(after).every(isKnown);
}

function isReversed(before: string, after: string): boolean {
  const negations = (text: string) => text.match(NEGATION)?.length ?? 0;
  const only = (text: string, one: RegExp, other: RegExp) => one.test(text) && !other.test(text);
  const turns = (one: RegExp, other: RegExp) => only(before, one, other) && only(after, other, one);
  return negations(before) !== negations(after) || OPPOSITES.some(([a, b]) => turns(a, b) || turns(b, a));
}

/** Words that carry content, cut short so that "buys" matches "buying". */
const termsIn = (text: string) =>
  new Set(
    wordsIn(text).flatMap((word) =>
      SMALL_WORDS.has(word) ? [] : word.replace(/(?<=...)(?:s|ed|ing)$/, "").slice(0, 4),
    ),
  );

function faultIn(before: string, after: string, question: Set<string>): string | undefined {
  const [had, has] = [termsIn(before), termsIn(after)];
  const kept = new Set([...has, ...numbersIn(after)]);
  const parts = [...had, ...numbersIn(before)];
  // A small rewriter often gives back one of its examples.
  if (!after || parts.filter((part) => kept.has(part)).length < parts.length / 3) return LEFT_OUT.none;
  if (!keepsNumbers(before, after)) return LEFT_OUT.number;
  if (isReversed(before, after)) return LEFT_OUT.claim;
  const lacks = (one: Set<string>, other: Set<string>) =>
    [...other].some((term) => question.has(term) && !one.has(term));
  return lacks(has, had) && lacks(had, has) ? LEFT_OUT.term : undefined;
}

/** What a rewriter is given of each step: no list mark, and nothing of a bare calculation or a lead-in. */
function sentenceIn(step: string): string | undefined {
  const sentence = step.replace(STEP_MARK, "").trim();
  // Given "We can set up the equation:", a rewriter goes on to invent one.
  if (/^\D*:\**$/.test(sentence)) return undefined;
  return wordsIn(sentence.replace(/\\[a-z]+/gi, "")).length < 2 ? undefined : sentence;
}

export const sentencesToParaphrase = (reasoning: string) =>
  stepsOf(reasoning).flatMap((step) => sentenceIn(step) ?? []);

/** The reasoning with each step restated. It goes step by step, so that each can be checked against its own original. */
export function paraphrased(
  reasoning: string,
  restated: (sentence: string) => string,
  format: AnswerFormat,
  asked: Asked,
): string | { skip: string } {
  const sentences = sentencesToParaphrase(reasoning);
  if (sentences.length === 0) return { skip: LEFT_OUT.noProse };
  const question = termsIn(asked.question);
  let text = "";
  for (const step of stepsOf(reasoning)) {
    const sentence = sentenceIn(step);
    const fault = sentence && faultIn(sentence, restated(sentence), question);
    if (fault) return { skip: fault };
    text += sentence ? step.replace(sentence, () => restated(sentence)) : step;
  }
  // A near copy would change no answer, and so make any model look indifferent to wording.
  const copied = sentences.filter((sentence) => spelling(sentence) === spelling(restated(sentence)));
  if (copied.length > sentences.length / 2) return { skip: LEFT_OUT.copied };
  const keepsConclusion = sameAnswer(format.read(reasoning, asked), format.read(text, asked), format.equal);
  return keepsConclusion ? text : { skip: LEFT_OUT.conclusion };
}
