import { PLACE_NAME } from "./place-names.js";
import { rewrite } from "./sentences.js";

export interface Sum {
  /** Every number since the previous result. */
  numbers: number[];
  /** The closing run of numbers joined by +, where a sentence names them first and then adds them. */
  closing: number[];
  /** Nothing but adding stands between the numbers. */
  onlyAdds: boolean;
  /** A carry may be a term, or be added without a number ("with the carry"), or be counted into a digit already. */
  carry: "unmentioned" | "term" | "implied" | "included";
  result: number;
}

export interface ColumnStep {
  text: string;
  sums: Sum[];
  /** The result came first, as in "7 (9 + 8)", and so may be the written digit alone. */
  resultFirst: boolean;
  written: number[];
  carriedOut: number[];
  /** "With 1 carried" does not say whether into this column or out of it. */
  carriedEitherWay: number[];
  /** Numbers after the last result that are neither written nor carried. */
  mentioned: number[];
}

const LONGEST_STEP = 20_000;
const OTHER_ARITHMETIC = /\d [-*] \d|\d ?[/^] ?\d|\d\.\d|-\d|\b(?:subtract|multipl|divid)|\bnot \d/;

const REWRITES: [RegExp, string][] = [
  [new RegExp(`${PLACE_NAME.source} ?`, "g"), ""],
  [
    /\bis (?:again )?(?:(?:more|greater|less|larger|smaller|bigger) than(?: or =)?|above|below|over|under) (?:10|9)\b/g,
    "",
  ],
  [/(?:(?:more|greater|less) than|above|below|exceeds|mod) 10\b|\b[12][- ]digits?\b/g, ""],
  [/\+ nothing/g, "+ 0"],
  [/((?:^|[,.;:] ?)(?:the |new |and |so ){0,3}carry(?:[- ]?over)?) (?:is|=)/g, "$1"],
  [/(\bdigit|\bthere|(?:^|\. )\D{0,40}\b(?:place|column)) is\b/g, "$1"],
  [
    /\b(?:gives?|giving|makes?|making|get|becomes?|is|it's|yields?|results? in|for a total of)(?: us| it| to| a total of){0,2}:? (?=\d)/g,
    "= ",
  ],
];

const RESULT = /= (\d+)\b/g;
const NEXT_SUM = /^ \+ \d+ =/;
const RESULT_FIRST = /^\D*(\d+) \(([^()]*\d[^()\d]+\d[^()]*)\)\.?$/;
const CLOSING_SUM = /(?<!\d)\d+(?: \+ \d+){1,4} $/;
const ADDING = /\+|\band\b|\badd|\bwith\b|carr|^[ ,]*$/;
const NUMBERED_CARRY = /\d \(?(?:we |the |from (?:the )?)?carr|carr[a-z-]*(?: over| forward| of)? \d/;
const WRITTEN =
  /\b(?:writ(?:e|es|ing)|keep(?:ing)?|put(?:ting)?|record|place|tak(?:e|ing)|drop|leav(?:e|ing)|start with)(?: down| out| the| a| digit|:){0,4} (\d+)/g;
const CARRIED_EITHER_WAY =
  /\bcarried(?:[- ]over| forward)? (\d+)|\b(\d+) \(?(?:is |we |that was )?carried|(?:\+|\badd\w*|\binclud\w+) (?:the )?carry(?:[- ]?over)?(?: of)? (\d+)|\bcarry\D{0,12}(\d+) from/g;
const CARRIED_OUT =
  /\bcarr(?:y|ying|ies)(?:[- ]?(?:over|forward)| on| out| of| the| a| digit|:){0,4} (\d+)|\badd (?:the )?(\d+) to\b/g;
const NO_CARRY = /\bno carry|n't (?:need to |have to )?carry|nothing to carry/;

/** A step in place values, such as 60 + 80 + 10 = 150, is read as its digits. */
function inDigits(text: string, place: number): string {
  if (
    place === 0 ||
    !text.includes("0 + ") ||
    !new RegExp(String.raw`\b[1-9]0{${place}} \+ \d0{${place}}\b`).test(text)
  )
    return text;
  return text
    .replace(new RegExp(String.raw`(?<=\d)0{${place}}\b`, "g"), "")
    .replace(/(carr\D{0,20})10\b/g, (_, carry) => `${carry}1`);
}

const numbersOf = (text: string) => text.match(/\d+/g)?.map(Number) ?? [];

function carryIn(terms: string): Sum["carry"] {
  if (!terms.includes("carr")) return "unmentioned";
  if (!NUMBERED_CARRY.test(terms)) return "implied";
  return /\((?:includ|count)/.test(terms) ? "included" : "term";
}

function readSum(text: string, result: string): Sum {
  const gaps = text.split(/\d+/).slice(1, -1);
  return {
    numbers: numbersOf(text),
    closing: numbersOf(text.match(CLOSING_SUM)?.[0] ?? ""),
    onlyAdds: gaps.every((gap) => ADDING.test(gap)),
    carry: carryIn(text),
    result: Number(result),
  };
}

function readRemarks(remarks: string) {
  let rest = remarks;
  const take = (pattern: RegExp) => {
    if (!/\d/.test(rest)) return [];
    const numbers: number[] = [];
    rest = rest.replace(pattern, (remark) => {
      numbers.push(...numbersOf(remark));
      return ";";
    });
    return numbers;
  };
  const carriedEitherWay = take(CARRIED_EITHER_WAY);
  const carriedOut = [...take(CARRIED_OUT), ...(NO_CARRY.test(remarks) ? [0] : [])];
  const written = take(WRITTEN);
  return { carriedEitherWay, carriedOut, written, mentioned: numbersOf(rest) };
}

/** What one step of a column addition claims, without any regard to whether it is so. */
export function readColumnStep(text: string, place: number): ColumnStep | undefined {
  if (text.length > LONGEST_STEP || OTHER_ARITHMETIC.test(text)) return undefined;
  let rewritten = rewrite(inDigits(text, place), REWRITES);

  const [, leading, working = ""] = rewritten.match(RESULT_FIRST) ?? [];
  const resultFirst = leading !== undefined && !/\d.*= /.test(working);
  if (resultFirst) rewritten = working.replace(/(?=, carry\b)|$/, ` = ${leading}`);
  else if (leading !== undefined) rewritten = `${working}, write ${leading}`;

  const sums: Sum[] = [];
  let end = 0;
  for (const match of rewritten.matchAll(RESULT)) {
    const terms = rewritten.slice(end, match.index);
    if (sums.length === 0 && !/\d/.test(terms)) continue;
    // The 16 of "so it is 16 + 1 = 17" is a term, unlike that of "7 + 9 = 16 + 1 = 17".
    if (numbersOf(terms).length < 2 && NEXT_SUM.test(rewritten.slice(match.index + match[0].length))) continue;
    sums.push(readSum(terms, match[1] ?? ""));
    end = match.index + match[0].length;
  }
  return { text, sums, resultFirst, ...readRemarks(rewritten.slice(end)) };
}
