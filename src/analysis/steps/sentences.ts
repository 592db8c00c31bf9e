import { stepsOf } from "../../tasks/steps.js";
export interface Sentence {
  /** Lower case, without markup or step number, with + - * = as the only operators and single spaces around them. */
  text: string;
  /** It came right after a step number. */
  numbered: boolean;
}

const STEP_MARK = "§";
export const DIGIT_WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
const DIGIT_WORD = new RegExp(
  String.raw`\b((?:carry|carrying|carried|write|down|over|plus|keep|add) (?:the |a )?)(${DIGIT_WORDS.join("|")})\b(?![- ](?:digit|place|zero|more|number|partial|step|result|product))`,
  "g",
);

const MARKUP = /[\\$`_{}&"§<>]|\*\*/;
const MARKUP_REWRITES: [RegExp, string][] = [
  [/\\times|\\cdot/g, " * "],
  [/\\boxed/g, " answer "],
  [/\{,\}|\\,(?=\d)/g, ","],
  [/\\\\/g, "\n"],
  [/<<[^<>]{0,80}>>(?=\d)/g, ""],
  [/\\(?:begin|end)\{\w{1,12}\*?\}|\\[a-z]+|\\[()[\],;]|\*\*|[$`_{}&"§]|<<|>>/g, ""],
  [/[-=]>/g, ","],
];

// Each pattern starts with something to look for, not with a look back, which would be tried at every character.
const REWRITES: [RegExp, string][] = [
  [/[×·⋅✕]/g, " * "],
  [/→/g, ","],
  [/,(?<=\d,)(?=\d{3}(?!\d))|'(?=\d)|'(?<=\d')/g, ""],
  [/[\t\r\u00a0\u2009\u202f]/g, " "],
  [/ {2,}/g, " "],
  [/\n ?(?:[-*•>]|#{1,6}) (?=\S)/g, "\n"],
  [/\n ?(?:step \d+[.:)]?|\(?\d{1,4}[.)](?= [^\s+*=]))/g, `\n${STEP_MARK}`],
  [/\. (?:step \d+[.:]|\d{1,2}\.(?= [a-z]))/g, `\n${STEP_MARK}`],
  [/steps? \d+(?:(?:,|,? and) \d+){0,9}/g, "step"],
  [/([\d)]) ?(?:x|times|multiplied by) ?(?=[\d(])/g, "$1 * "],
  [/\bplus\b/g, "+"],
  [/([\d)]) ?(?:[-−–]|minus) ?(?=\d)/g, "$1 - "],
  [/\bis equal to\b/g, "="],
  [/\bequals?(?: to)?\b/g, "="],
  [/\n ?=/g, " ="],
  [/[+*=](?:(?<! .)|(?! ))/g, " $& "],
  [/ {2,}/g, " "],
  [/[,;] (?:(?<=\d..)(?=\d+ \+ )|(?=[a-z -]{0,30}(?:ones|tens|hundreds|thousands)[a-z ]{0,9}:))/g, "\n"],
];

export const rewrite = (text: string, rewrites: [RegExp, string][]) =>
  rewrites.reduce((done, [pattern, replacement]) => done.replace(pattern, replacement), text);

/** Takes the many ways of writing arithmetic down to one, so that the readers need know only that. */
export function sentencesOf(reply: string): Sentence[] {
  const lowered = reply.toLowerCase().replace(DIGIT_WORD, (_, verb, word) => verb + DIGIT_WORDS.indexOf(word));
  const unmarked = rewrite(`\n${MARKUP.test(lowered) ? rewrite(lowered, MARKUP_REWRITES) : lowered}`, REWRITES);
  return stepsOf(unmarked)
    .map((piece) => ({
      text: piece
        .replace(STEP_MARK, "")
        .replace(/[.!?] $/, "")
        .trim(),
      numbered: piece.startsWith(STEP_MARK),
    }))
    .filter(({ text, numbered }) => text !== "" || numbered);
}

export function wholeNumbers(text: string): bigint[] {
  return text.match(/\d+/g)?.map(BigInt) ?? [];
}
