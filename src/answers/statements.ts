import { NUMBER } from "./numbers.js";

/** Markdown, LaTeX and brackets that may stand between "is" and the number. */
export const DECORATION = String.raw`(?:[\s*_$:<"\[(]|\\[\[(]|\\(?:boxed|text|mathbf)\{){0,12}`;

/** Words that announce the final answer. A step never says them, so they are safe to stop on. */
export const FINAL_PHRASE = String.raw`\b(?:final(?: \w+){0,2} (?:sum|product|result|answer)|answer)\b`;

/** Words that may announce the answer, but that a step can say too. */
const LOOSE_PHRASE = String.raw`\b(?:sum|product|result|total)\b`;

/** What leads from such words to the value: "is", ":", "of 12 and 30 equals". */
export const LINK = String.raw`(?:(?:[^\n.=:?]{0,200}?\b(?:is|equals|be)\b)(?: equal to)?|[* ]{0,4}[:=])`;

export interface Statement {
  /** Where the announcing words start. */
  index: number;
  /** The number as written, or nothing if the statement gives a sum that it never works out. */
  value: string | undefined;
  final: boolean;
}

const STATEMENT = new RegExp(`(?:(${FINAL_PHRASE})|${LOOSE_PHRASE})${LINK}${DECORATION}(?=[-−]?\\d)`, "gi");
const NUMBER_AT_START = new RegExp(`^${NUMBER}`);
const OPERATOR = String.raw`[-+*/x×·÷=]|\\times|\\cdot`;
const WORKING = new RegExp(String.raw`^[ *$]*(?:${OPERATOR}|plus|times)[ $(]*-?\d`);
const LIST_ITEM = /^\d{1,2}[.)] +\S/;
const RESULT = new RegExp(
  `(?:=|\\bequals\\b|\\bis\\b)${DECORATION}(${NUMBER})(?![\\d.,]*\\d)(?! *(?:${OPERATOR}) *\\d)`,
);

/** The value that a statement ends on: in "is 40 + 2 = 42" that is 42. */
function statedValue(rest: string): string | undefined {
  const first = rest.match(NUMBER_AT_START)?.[0] ?? "";
  const after = rest.slice(first.length).split(/\n(?! *[=+])|\.\s/)[0] ?? "";
  return WORKING.test(after) ? after.match(RESULT)?.[1] : first;
}

function findStatements(text: string): Statement[] {
  return [...text.matchAll(STATEMENT)].flatMap((match) => {
    const rest = text.slice(match.index + match[0].length);
    // In "Answer:" followed by "1. Add the ones", the 1 numbers a step.
    if (/[\n:]\s*$/.test(match[0]) && LIST_ITEM.test(rest) && (match[0].includes("\n") || rest.startsWith("1.")))
      return [];
    return [{ index: match.index, value: statedValue(rest), final: match[1] !== undefined }];
  });
}

/** The statement that gives the reply's answer: the last final one, or else a loose one that no working follows. */
export function answerStatement(text: string): Statement | undefined {
  const statements = findStatements(text);
  const last = statements.at(-1);
  const final = statements.findLast((statement) => statement.final && statement.value !== undefined);
  if (final) return final;
  const laterText = last && text.slice(last.index).replace(/^[\s\S]*?\d[^\n]*/, "");
  return laterText === undefined || /=\s*\d/.test(laterText) ? undefined : last;
}
