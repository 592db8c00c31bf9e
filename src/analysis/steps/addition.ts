import { checkColumns } from "./columns.js";
import type { Operands, StepCheck } from "./grade.js";
import { checkPartialSums } from "./partial-sums.js";
import type { ReplyParts } from "./reasoning.js";
import type { Sentence } from "./sentences.js";

const PROBLEM = /(?<!\d|\+ )(\d+) (?:and|\+|to) (\d+)(?!\d| \+)(?: (?:=|is) \d+(?!\d| \+))?/g;
// As in "7 (from 763)" and "7(763)", or alone on a line of a sum that is set out in columns.
const NAMED_NUMBER = /(?<=\b(?:from|of|in) (?:the )?(?:number )?)\d{2,}|(?<=\()\d{2,}(?=\))|(?<=^(?:\+ )?)\d{2,}$/g;
const GATHERING = /\b(?:combin|read|put|assembl|arrang)\w* [a-z ]{0,30}(?:digits|together|results|from)\b/;
const LAST_NUMBER = /(?<!\d)(\d+)\D*$/;
const LARGEST_COLUMN_SUM = 19n;
const TERM_BEYOND_A_COLUMN = /(?<!from |of |number )\b(?:[2-9]\d|\d{3,}) [-+] \d|\d [-+] (?:[2-9]\d|\d{3})/;

/** Naming the operands is no step, and neither is adding them in one go, unless they are single digits. */
function withoutProblem(text: string, operands: string[]): string {
  if (!operands.some((operand) => text.includes(operand))) return text;
  return text
    .replace(PROBLEM, (problem, left, right) => {
      const isProblem = [[left, right].join(), [right, left].join()].includes(operands.join());
      return isProblem && (left.length > 1 || /^\d and \d$/.test(problem)) ? "" : problem;
    })
    .replace(NAMED_NUMBER, (number) => (operands.includes(number) ? "" : number));
}

/** Leaves off closing sentences that give the whole sum without calling it the answer. */
function withoutConclusion(sentences: Sentence[]): Sentence[] {
  const concludes = ({ text }: Sentence) => {
    const last = text.match(LAST_NUMBER)?.[1];
    return (
      last === undefined || (!/\+|\d - \d/.test(text) && (BigInt(last) > LARGEST_COLUMN_SUM || GATHERING.test(text)))
    );
  };
  const lastStep = sentences.findLastIndex((sentence) => !concludes(sentence));
  return sentences.filter(({ text }, index) => index <= lastStep || !/\d/.test(text));
}

export function checkAddition({ reasoning }: ReplyParts, operands: Operands): StepCheck {
  const written = operands.map(String);
  const steps = withoutConclusion(
    reasoning.map(({ text, numbered }) => ({ numbered, text: withoutProblem(text, written) })),
  );
  const byColumns = checkColumns(steps, operands);
  if (byColumns.grade === "right" || !steps.some(({ text }) => TERM_BEYOND_A_COLUMN.test(text))) return byColumns;
  const carries = steps.some(({ text }) => text.includes("carr"));
  const byParts = checkPartialSums(steps, operands);
  return carries && byParts.grade !== "right" ? byColumns : byParts;
}
