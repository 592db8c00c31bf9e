import { falseEquation, findEquations, productOf, valueOfSide } from "./equations.js";
import { type Fault, notUnderstood, type Operands, type StepCheck, unreadable, wrong } from "./grade.js";
import { type Sentence, wholeNumbers } from "./sentences.js";

const reversedDigits = (value: bigint) => [...String(value)].reverse();

/** Crosses off the digits of a term, if they all stand unused at the same places of the operand. */
function takeFrom(unused: string[], term: bigint): boolean {
  const digits = reversedDigits(term);
  if (!digits.every((digit, place) => digit === "0" || digit === unused[place])) return false;
  for (const [place, digit] of digits.entries()) if (digit !== "0") unused[place] = "0";
  return true;
}

/** Addition by place values (60 + 80) or running totals (47 + 40, 87 + 3): each digit must be added exactly once. */
export function checkPartialSums(sentences: Sentence[], operands: Operands): StepCheck {
  const read = sentences.map(({ text }) => ({ text, ...findEquations(text) }));
  const equations = read.flatMap((sentence) => sentence.equations);
  const falsehood = equations.map(falseEquation).find(Boolean);
  if (falsehood) return falsehood;

  const otherMethod = equations.find(({ text }) => /[-*]/.test(text));
  if (otherMethod) return notUnderstood(otherMethod.text);

  const unused = operands.map(reversedDigits);
  const results = new Map<bigint, number>();
  const known = new Set(operands);
  const take = (term: bigint) => {
    const times = results.get(term) ?? 0;
    if (times > 0) results.set(term, times - 1);
    return times > 0 || unused.some((digits) => takeFrom(digits, term));
  };
  let stray: Fault | undefined;
  for (const { text, sides } of equations) {
    const [side = [], ...later] = sides;
    const terms = side.map(productOf);
    const result = valueOfSide(later.at(-1) ?? side);
    for (const number of [...terms, result]) known.add(number);
    if (terms.length === 1 || later.length === 0) continue;
    const foreign = terms.find((term) => !take(term));
    if (foreign !== undefined) {
      const isPlaceValue = /^\d0*$/.test(String(foreign));
      stray ??= isPlaceValue ? wrong(`${foreign} in ${text} is no part of the operands`) : notUnderstood(text);
    }
    results.set(result, (results.get(result) ?? 0) + 1);
  }

  const unexplained = read.find(({ prose }) => wholeNumbers(prose).some((number) => !known.has(number)));
  if (unexplained) return notUnderstood(unexplained.text);
  if (stray) return stray;
  if (results.size === 0) return unreadable("no sum is worked out");
  // A digit that faces a zero needs no sum of its own.
  const [upper = [], lower = []] = operands.map(reversedDigits);
  const needsSum = (place: number) => Number(upper[place]) * Number(lower[place]) > 0;
  const missing = unused.some((digits) => digits.some((digit, place) => digit !== "0" && needsSum(place)));
  return missing ? wrong("a place is never added") : { grade: "right" };
}
