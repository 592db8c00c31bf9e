import { type Quantity, quantitiesIn } from "./numbers.js";

/** What helps to tell an answer from the other numbers of its sentence. */
export interface Clues {
  /** The numbers of the question. */
  given: ReadonlySet<string>;
  /** What the question counts, in the singular: "pear" for "How many pears". */
  counted: string | undefined;
  /** The question asks "how many more", and so not for a total. */
  asksDifference: boolean;
  /** Numbers that the sentence sets in bold, or that the working has just reached. */
  stressed: readonly (string | null)[];
}

interface Mention extends Quantity {
  /** The text since the number before, and up to the next one. */
  before: string;
  after: string;
  /** It is a term of a sum, a bound, or one of several guesses. */
  partial: boolean;
}

const UNIT = String.raw`[%°)!]{0,3}(?:[ /][a-z']+){0,4}\)?`;
const OPERATION = new RegExp(
  String.raw`^(?:${UNIT} ?(?:[-+×÷/·^]|(?<![a-z])x)|%? (?:plus|minus|times|divided by|multiplied by)|% of) ?\(*$`,
  "i",
);
const GUESSES = /^%?,? ?(?:or(?: maybe| possibly)?|to) $/i;
const LEFT_SIDE = new RegExp(`^${UNIT} ?= ?[(]*$`, "i");
const RIGHT_SIDE = /(?:[=≈]|(?<!\b(?:which|that) )\bequals)[ (<⟦]*$/i;
const NAMES_TERMS = /\b(?:(?:sum|product|difference) (?:of|between)|multiply(?:ing)?|add(?:ing)?) $/i;
const DENIED = /(?:\bnot|n't|\binstead of|\brather than)(?: be| equal to)? $/i;
const BOUND = /(?:[≠≤≥]|(?:\b[a-z]| )(?:[!<>]=)|\b[a-z] ?[<>]) ?$/i;
const NAMES_STEP = /\bstep $/i;
const STATING =
  /(?:\b(?<!which )(?:is|are|was|were|be|equal to|total of|leaves|leaving|gives|gets?|makes)|:)(?: (?:about|approximately|only|just|exactly))? ?$/i;
const CIRCUMSTANCE =
  /\b(?:in|after|for|over|within|during|per|every|each|all|the|those|these|than|from|at|on|among|if|when|with|(?<!total )of|his|her|their|first|last|next|other|remaining|day|week|step|steps) $/i;
const REASON = /\b(?:because|since|given that|if)\b/i;
const CONSEQUENCE = /\b(?:so|therefore|thus|hence|leaving|which (?:means|leaves|gives|rounds)|rounded|rounds)\b/i;
const ADDS_UP = /\b(?:(?:for|making|giving(?: \w+)?) a (?:grand )?total of|bringing \w+ total to|total?ling) $/i;
const MORE = /^(?: [a-z]+)? (?:more|additional|extra)\b/i;
const CONTEXT_LENGTH = 80;

function mentionsIn(text: string, quantities: Quantity[]): Mention[] {
  const gap = (index: number) => text.slice(quantities[index - 1]?.end ?? 0, quantities[index]?.start);
  const joins = (index: number) => {
    const [left, right, between] = [quantities[index - 1], quantities[index], gap(index)];
    if (!left || !right || between.length > CONTEXT_LENGTH) return false;
    const isRange = between === " and " && /\bbetween $/i.test(text.slice(Math.max(0, left.start - 9), left.start));
    const isGuess =
      GUESSES.test(between) &&
      left.value !== right.value &&
      !/^(?:%| cents)/.test(text.slice(right.end, right.end + 6));
    return isRange || isGuess || OPERATION.test(between);
  };
  return quantities.map((quantity, index) => {
    const [before, after] = [gap(index).slice(-CONTEXT_LENGTH), gap(index + 1).slice(0, CONTEXT_LENGTH)];
    const meetsUnknown = /(?:\w ?[+×÷]|\b[b-z] ?[-/]) ?\(*$/i.test(before) || /^ ?(?:[+×÷]|- ?[b-z]\b)/i.test(after);
    return {
      ...quantity,
      before,
      after,
      partial: meetsUnknown || BOUND.test(before) || joins(index) || joins(index + 1),
    };
  });
}

/** The numbers of "the sum of 23 and 49" say what is asked, not what it comes to. */
function withoutTerms(mentions: Mention[]): Mention[] {
  const opensPair = (mention?: Mention) =>
    mention !== undefined && NAMES_TERMS.test(mention.before) && /^ (?:and|by|to) $/.test(mention.after);
  return mentions.filter((mention, index) => !opensPair(mention) && !opensPair(mentions[index - 1]));
}

const isResult = (mention: Mention) => RIGHT_SIDE.test(mention.before);

/** The mentions outside brackets and reasons, if any of those could be an answer. */
function mainClause(mentions: Mention[], given: ReadonlySet<string>): Mention[] {
  let [inBrackets, inReason] = [false, false];
  const main = mentions.filter(({ before }, index) => {
    const [opens, closes] = [before.lastIndexOf("("), before.lastIndexOf(")")];
    if (opens !== closes) inBrackets = opens > closes;
    inReason ||= index > 0 && REASON.test(before);
    return !inBrackets && !inReason;
  });
  const couldAnswer = (mention: Mention) =>
    !mention.partial && (!given.has(mention.value ?? "") || !CIRCUMSTANCE.test(mention.before));
  return main.some(couldAnswer) ? main : mentions;
}

/** The 18 of "18 = 3 × 6". */
function explainedValue([first, next]: Mention[]): string | null {
  return first?.start === 0 && !first.partial && next?.partial && LEFT_SIDE.test(next.before) ? first.value : null;
}

function likelihood({ value, before, after, start }: Mention, { given, counted, stressed }: Clues): number {
  const signs: [boolean, number][] = [
    [!given.has(value ?? ""), 4],
    [stressed.includes(value), 2.5],
    [start === 0 || STATING.test(before), 2],
    [
      counted !== undefined &&
        after
          .toLowerCase()
          .split(" ", 4)
          .some((word) => word.startsWith(counted)),
      2,
    ],
    [CIRCUMSTANCE.test(before), -3],
    [/^(?:-[a-z]|st\b|nd\b|rd\b|th\b)/i.test(after), -5],
  ];
  return signs.reduce((sum, [holds, weight]) => sum + (holds ? weight : 0), 0);
}

function likeliest(mentions: Mention[], clues: Clues): Mention | undefined {
  return mentions
    .map((mention) => ({ mention, likelihood: likelihood(mention, clues) }))
    .sort((a, b) => b.likelihood - a.likelihood)[0]?.mention;
}

/** The number that a sentence arrives at. It is null for a sum never worked out, and undefined if there is none. */
export function pickNumber(text: string, clues: Clues, quantities = quantitiesIn(text)): string | null | undefined {
  const asserted = withoutTerms(mentionsIn(text, quantities)).filter(
    ({ before }) => !DENIED.test(before) && !NAMES_STEP.test(before),
  );
  const mentions = mainClause(asserted, clues.given);
  if (mentions.length === 0) return undefined;

  const result = mentions.findLastIndex(isResult);
  const total = mentions.findLastIndex(({ before }, index) => index > 0 && ADDS_UP.test(before));
  if (total > result && !mentions[total]?.partial) {
    const more = clues.asksDifference ? mentions.slice(0, total).findLast(({ after }) => MORE.test(after)) : undefined;
    return (more ?? mentions[total])?.value;
  }

  const consequence = mentions.findLastIndex(
    ({ before }, index) => index > 0 && CONSEQUENCE.test(before) && !CIRCUMSTANCE.test(before),
  );
  const considered = consequence > result ? mentions.slice(consequence) : mentions.slice(Math.max(result, 0));
  const [first] = considered;
  if (first && isResult(first) && !first.partial) return first.value;
  const whole = considered.filter(({ partial }) => !partial);
  // Beside an unworked sum, only a number that is said to be its value counts.
  const candidates =
    whole.length < considered.length ? whole.filter(({ before }) => !CIRCUMSTANCE.test(before)) : whole;
  return likeliest(candidates, clues)?.value ?? explainedValue(mentions);
}

/** The value of the number or sum that opens the text: for "40 + 2 = 42, 3 more than before" it is 42. */
export function leadingNumber(text: string, quantities: Quantity[]): string | null {
  const mentions = mentionsIn(text, quantities);
  const carriesOn = (index: number) => {
    const [mention, next] = [mentions[index], mentions[index + 1]];
    return mention?.partial || (next !== undefined && LEFT_SIDE.test(next.before));
  };
  const isValue = ({ before }: Mention, index: number) =>
    !carriesOn(index) && (index === 0 || RIGHT_SIDE.test(before) || /\b(?:is|equal to|gives|makes) $/.test(before));
  const value = mentions.find(isValue);
  return value ? value.value : explainedValue(mentions);
}
