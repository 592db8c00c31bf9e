import { startsOf, stepsOf } from "../../steps.js";
import { auxiliary, listedVerb } from "./verbs.js";
import { masked, OPENERS, wordsOf } from "./words.js";

export interface Span {
  start: number;
  end: number;
}

/** Bullets, step numbers and option letters. */
const MARKERS = /^(?:[\s*•>#_-]|(?:\d{1,3}|[a-z]|[ivx]{1,4})[.)](?=[\s*])|step \d{1,3}[.:)]|\(\w{1,3}\)){0,40}/i;
const OPTION_LABEL = /^Option [A-Z]\) (?=[A-Z])/;

const NOT_ASSERTING = new RegExp(
  [
    String.raw`\blet(?:'s| us| me)\b`,
    String.raw`^(?:great|sure|okay|of course|thanks?|please|feel free|good luck|hope|here(?:'s| is| are))\b`,
    "^i(?: hope|'d be|'m (?:happy|glad|here)|'ll| will| would be| am (?:happy|glad)| apologi)",
    String.raw`\bwe(?:'ll| will| (?:\w+ )?(?:need|have) to| must| should| can(?: start| begin)) (?:\w+ly |first )?(?:by |now )?` +
      "(?:analy|consider|evaluat|examin|look|appl|us[ei]|check|determin|find|identif|break|review|reason|go |understand)",
    String.raw`^(?:analy[sz]e|consider|evaluate|examine|look|apply|use|check|determine|find|identify|read|assume|suppose)\b`,
  ].join("|"),
);

function isAssertion(sentence: string): boolean {
  const words = wordsOf(sentence).map((word) => word.text);
  const closing =
    masked(sentence)
      .replace(/[*_¤\s]/g, "")
      .at(-1) ?? "";
  if (words.length < 2 || /[?:]/.test(closing)) return false;
  const said = words.slice(
    Math.max(
      0,
      words.findIndex((word) => !OPENERS.has(word) && word !== ","),
    ),
  );
  if (NOT_ASSERTING.test(said.slice(0, 60).join(" "))) return false;
  const finite = (word: string, at: number) =>
    auxiliary(word) ?? (at > 0 && words[at - 1] !== "the" && listedVerb(word));
  return words.some(finite) || (closing === "." && words.length - words.lastIndexOf(":") > 3);
}

const isHeading = (line: string) => /^\s*(?:#|\*\*[^*]*\*\*\s*$)/.test(line) && !/\.[*\s]{0,4}$/.test(line);

/** A bracket inside a sentence is an aside, but one that stands alone is a sentence. */
function unbracketed(line: string, { start, end }: Span): Span {
  const opening = /^ *\((?=[^()]*\) *$)/.exec(line.slice(start, end))?.[0];
  return opening ? { start: start + opening.length, end: line.lastIndexOf(")", end - 1) } : { start, end };
}

function sentencesOf(line: string): Span[] {
  const marker = MARKERS.exec(line)?.[0].length ?? 0;
  const first = marker + (OPTION_LABEL.exec(line.slice(marker))?.[0].length ?? 0);
  const rest = masked(line.slice(first)).replaceAll("§", ".");
  const steps = stepsOf(
    rest,
    (mark, next) => /[a-z]/.test(rest.charAt(next)) || /\bNo$/.test(rest.slice(Math.max(0, mark - 3), mark)),
  );
  const ends = startsOf(steps)
    .slice(0, -1)
    .map((start, at) => first + start + (steps[at]?.trimEnd().length ?? 0));
  return [...ends, line.length].map((end, at) => unbracketed(line, { start: ends[at - 1] ?? first, end }));
}

/** The declarative sentences and list items, in order, without their markers. */
export function assertionsIn(text: string): Span[] {
  return [...text.matchAll(/[^\r\n]+/g)].flatMap(({ 0: line, index }) =>
    (isHeading(line) ? [] : sentencesOf(line))
      .filter(({ start, end }) => isAssertion(line.slice(start, end)))
      .map(({ start, end }) => ({ start: index + start, end: index + end })),
  );
}
