import { placeName } from "../../tasks/generated/places.js";
import { type ColumnStep, readColumnStep, type Sum } from "./column-wording.js";
import { type Fault, notUnderstood, unreadable, wrong } from "./grade.js";

interface Column {
  place: number;
  digits: readonly [number, number];
  carry: number;
  /** No digit is left to carry into, so the total may be written whole. */
  last: boolean;
  /** Left of both operands. */
  beyond: boolean;
}

const total = (terms: readonly number[]) => terms.reduce((sum, term) => sum + term, 0);
const termsOf = ({ digits, carry }: Column) => [...digits, carry];
const spelling = (terms: number[]) => terms.filter(Boolean).sort().join();
const wrongIn = (column: Column, why: string) => wrong(`${placeName(column.place)}: ${why}`);

/** The lists of single digits that a sum can be taken to add, given what the step has added before it. */
function readings(sum: Sum, before: number[] | undefined, column: Column): number[][] {
  const { numbers, closing, carry } = sum;
  const subtotal = total(before ?? []);
  const onlyNamed = numbers.slice(0, numbers.length - closing.length);
  const named = [...termsOf(column), subtotal];
  const stated =
    closing.length > 0 && onlyNamed.every((number) => named.includes(number)) ? [numbers, closing] : [numbers];
  const lists = stated.flatMap((terms) => {
    if (!before) return [terms];
    return [terms, [...before, ...terms], ...(terms[0] === subtotal ? [[...before, ...terms.slice(1)]] : [])];
  });
  const lackingCarry = carry === "implied" ? lists.filter((terms) => terms.length <= 2) : [];
  return [...lists, ...lackingCarry.map((terms) => [...terms, column.carry])];
}

/** "8 (including the carried 1) + 2" adds 7, 2 and the carry. */
function foldsCarry(sum: Sum, { digits: [upper, lower], carry }: Column): boolean {
  if (sum.carry !== "included") return false;
  return [spelling([upper + carry, lower, carry]), spelling([upper, lower + carry, carry])].includes(
    spelling(sum.numbers),
  );
}

function checkSums(step: ColumnStep, column: Column): Fault | undefined {
  const due = termsOf(column);
  const dueSpelling = spelling(due);
  const isDue = (terms: number[] | undefined) => terms !== undefined && spelling(terms) === dueSpelling;
  const carryNotedAfter = column.carry > 0 && step.carriedEitherWay.includes(column.carry);
  // As in "9 + 8 = 7, carry 1".
  const digitSuffices = step.resultFirst || (step.carriedOut.includes(1) && step.written.length === 0);
  let added: number[] | undefined;
  for (const stated of step.sums) {
    const isLast = stated === step.sums.at(-1);
    const sum: Sum =
      isLast && carryNotedAfter && stated.carry === "unmentioned" ? { ...stated, carry: "implied" } : stated;
    const holds = (terms: number[]) =>
      total(terms) === sum.result || (isLast && digitSuffices && total(terms) % 10 === sum.result);
    const holding = [...readings(sum, added, column), ...(foldsCarry(sum, column) ? [due] : [])].filter(holds);
    const chosen = holding.find(isDue) ?? holding[0];
    const understood = sum.onlyAdds && sum.numbers.length > 0;
    const isAfterthought = isDue(added) && !isDue(chosen) && sum.carry === "unmentioned";
    if (isAfterthought) return notUnderstood(step.text);
    if (!chosen)
      return understood ? wrongIn(column, `the sum is not ${sum.result} in "${step.text}"`) : notUnderstood(step.text);
    if (!sum.onlyAdds && sum.closing.length === 0) return notUnderstood(step.text);
    added = chosen;
  }
  if (isDue(added)) return undefined;
  if (carryNotedAfter && isDue([...(added ?? []), column.carry])) {
    return step.written.length > 0 ? undefined : unreadable(`the carry is never added up in "${step.text}"`);
  }
  const expected = [...column.digits, ...(column.carry ? [column.carry] : [])];
  return wrongIn(column, `adds ${added?.join(" + ")}, not ${expected.join(" + ")}`);
}

function checkRemarks(step: ColumnStep, column: Column): Fault | undefined {
  const sum = total(termsOf(column));
  const [digit, carryOut] = [sum % 10, Math.floor(sum / 10)];
  const writable = column.last ? [digit, sum] : [digit];
  const writesCarryToo = column.last && carryOut > 0 && step.written[0] === digit;
  const written = step.written.find((number) => !writable.includes(number) && !(writesCarryToo && number === carryOut));
  if (written !== undefined) return wrongIn(column, `writes ${written}, not ${digit}`);
  const keepsTotal = column.last && !step.written.includes(digit);
  const carriable = [carryOut, carryOut * 10, ...(keepsTotal ? [0] : [])];
  const carried =
    step.carriedOut.find((number) => !carriable.includes(number)) ??
    step.carriedEitherWay.find((number) => number !== carryOut && number !== column.carry);
  if (carried !== undefined) return wrongIn(column, `carries ${carried}, not ${carryOut}`);
  const explained = step.mentioned.every((number) => [sum, digit, carryOut].includes(number));
  return explained ? undefined : notUnderstood(step.text);
}

/** With no sum, a step can only put down the last carry, or show that it has the wrong digits. */
function checkWithoutSum(step: ColumnStep, column: Column): Fault | undefined {
  const { text, written, carriedOut, carriedEitherWay, mentioned } = step;
  const numbers = [...written, ...carriedOut.filter(Boolean), ...carriedEitherWay, ...mentioned];
  const aboutColumn = /carr|place|column|\+/.test(text) || written.length > 0;
  const sum = total(termsOf(column));
  if (column.beyond && numbers.every((number) => number === sum) && (numbers.length > 0 || sum === 0)) return undefined;
  if (column.beyond && text.includes("+") && spelling(numbers) === spelling([sum])) return undefined;
  if (!aboutColumn || numbers.some((number) => number > 19)) return notUnderstood(text);
  if (column.beyond) return wrongIn(column, `only ${sum} is left to write, but the step is "${text}"`);
  const possible = [...termsOf(column), sum, sum % 10, Math.floor(sum / 10)];
  const onlyCarry = text.includes("carr") && numbers.length === 1 && column.last;
  if (onlyCarry || numbers.some((number) => !possible.includes(number))) {
    return wrongIn(column, `"${text}" does not add ${column.digits.join(" and ")}`);
  }
  return unreadable(`no sum is worked out in "${text}"`);
}

export function checkColumn(text: string, column: Column): Fault | undefined {
  const step = readColumnStep(text, column.place);
  if (!step) return notUnderstood(text);
  return step.sums.length === 0
    ? checkWithoutSum(step, column)
    : (checkSums(step, column) ?? checkRemarks(step, column));
}
