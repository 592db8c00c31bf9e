/** A number with an optional sign and thousands separators. A minus after a digit is an operator. */
const NUMBER = String.raw`(?:(?<![\w)] ?)[-−]|(?<=[a-z] )[-−])?(?<!\d)(?:\d{1,3}(?:(?:,|\{,\}|\\,)\d{3})+(?!\d)|\d+)(?:\.\d+)?`;

/** Corruption leaves these as they are, so a change here changes the prompts that run folders hold. */
export const STEP_NUMBER = /^[ \t*#>-]*\d{1,3}[.)](?=\**[ \t]+\S)|\bstep \d+/gim;

/** Markdown, LaTeX and brackets that may stand between "is" and the number. */
const DECORATION = String.raw`(?:[\s*_$:<"\[(]|\\[\[(]|\\(?:boxed|text|mathbf)\{){0,12}`;

/** Words that announce the final answer. A step never says them. */
export const FINAL_PHRASE = String.raw`\b(?:final(?: \w+){0,2} (?:sum|product|result|answer)|answer)\b`;

/** Words that may announce the answer, but that a step can say too. */
const LOOSE_PHRASE = String.raw`\b(?:sum|product|result|total)\b`;

/** What leads from such words to the value: "is", ":", "of 12 and 30 equals". */
const LINK = String.raw`(?:(?:[^\n.=:?]{0,200}?\b(?:is|equals|be)\b)(?: equal to)?|[* ]{0,4}[:=])`;

const STATEMENT = new RegExp(`(?:(${FINAL_PHRASE})|${LOOSE_PHRASE})${LINK}${DECORATION}(?=[-−]?\\d)`, "gi");
const NUMBER_AT_START = new RegExp(`^${NUMBER}`);
const OPERATOR = String.raw`[-+*/x×·÷=]|\\times|\\cdot`;
const WORKING = new RegExp(String.raw`^[ *$]*(?:${OPERATOR}|plus|times)[ $(]*-?\d`);
const LIST_ITEM = /^\d{1,2}[.)] +\S/;
const RESULT = new RegExp(
  `(?:=|\\bequals\\b|\\bis\\b)${DECORATION}(${NUMBER})(?![\\d.,]*\\d)(?! *(?:${OPERATOR}) *\\d)`,
);

const ANSWER_HEADING = /^[ \t*#]*(?:final )?answer[ *]*(?::|$)/im;

const textAfter = (match: RegExpExecArray, end?: number) => match.input.slice(match.index + match[0].length, end);

/** In "Answer:" followed by "1. Add the ones", the 1 numbers a step. */
function opensList(statement: RegExpExecArray): boolean {
  const [words, rest] = [statement[0], textAfter(statement)];
  return /[\n:]\s*$/.test(words) && LIST_ITEM.test(rest) && (words.includes("\n") || rest.startsWith("1."));
}

/** "is 40 + 2 = 42" ends on a value, and "is 40 + 2" does not. */
function endsOnValue(statement: RegExpExecArray, end: number | undefined): boolean {
  const after = textAfter(statement, end).replace(NUMBER_AT_START, "");
  const [sentence = ""] = after.split(/\n(?! *[=+])|\.\s/, 1);
  return !WORKING.test(sentence) || RESULT.test(sentence);
}

/** Where the reply's answer is announced: by the last final statement, or else a loose one that no working follows. */
function statementIndex(text: string): number | undefined {
  const statements = [...text.matchAll(STATEMENT)].filter((statement) => !opensList(statement));
  const finals = statements.filter((statement) => statement[1] !== undefined);
  // The later statements have found no value, so the text that they searched need not be searched again.
  const final = finals.findLast((statement, place) => endsOnValue(statement, finals[place + 2]?.index));
  if (final) return final.index;
  const last = statements.at(-1);
  const laterText = last && text.slice(last.index).replace(/^[\s\S]*?\d[^\n]*/, "");
  return laterText === undefined || /=\s*\d/.test(laterText) ? undefined : last?.index;
}

function sentenceStart(text: string, index: number): number {
  // A full stop that only ends a step's number does not end a sentence.
  const boundary = [...text.slice(0, index).matchAll(/\n|[.!?] (?<!^[ \t]*\d+..)/gm)].at(-1);
  return boundary ? boundary.index + boundary[0].length : 0;
}

/** Where the reasoning of a reply to a sum or product ends, if the reply states an answer. */
export function arithmeticAnswerStart(reply: string): number | undefined {
  const stated = statementIndex(reply);
  const starts = [reply.match(ANSWER_HEADING)?.index, stated === undefined ? undefined : sentenceStart(reply, stated)];
  const found = starts.filter((start) => start !== undefined);
  return found.length > 0 ? Math.min(...found) : undefined;
}
