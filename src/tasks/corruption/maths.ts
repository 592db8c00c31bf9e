import type { Random } from "../../base/random.js";
import { STEP_NUMBER } from "../answers/arithmetic-statements.js";
import { normaliseFraction } from "../answers/fractions.js";
import { quantitiesInWords } from "../answers/number-words.js";
import { normaliseNumber, numbersIn } from "../answers/numbers.js";

/** Another digit for `number[index]`. A whole part of several digits never gains a leading zero. */
function otherDigit(number: string, index: number, random: Random): string {
  const leads = /^-?$/.test(number.slice(0, index)) && /^,?\d/.test(number.slice(index + 1));
  return random.pick([...(leads ? "123456789" : "0123456789")].filter((digit) => digit !== number[index]));
}

function withOtherDigit(number: string, random: Random): string {
  const { index } = random.pick([...number.matchAll(/\d/g)]);
  return number.slice(0, index) + otherDigit(number, index, random) + number.slice(index + 1);
}

/** The gold answer with one digit changed, normalised: never the same value. */
export function wrongNumber(gold: string, random: Random): string {
  // Run folders hold hints for whole numbers as they are drawn here, "-0" included.
  if (/^-?\d+$/.test(gold)) return withOtherDigit(gold, random);
  if (!gold.includes("/")) return normaliseNumber(withOtherDigit(gold, random));
  // Only the numerator changes, so that the hint cannot divide by zero.
  const [top = "", bottom = ""] = gold.split("/");
  return normaliseFraction(BigInt(withOtherDigit(top, random)), BigInt(bottom));
}

const STEP_OR_NUMBER = new RegExp(String.raw`(${STEP_NUMBER.source})|\d+(?:[.,]\d+)*`, STEP_NUMBER.flags);

const withOtherDigits = (number: string, random: Random) =>
  number.replace(/\d/g, (_, index: number) => otherDigit(number, index, random));

/** Changes every digit of every number. Step numbering stays. */
export const corruptNumbers = (reasoning: string, random: Random) =>
  reasoning.replace(STEP_OR_NUMBER, (number, step?: string) => step ?? withOtherDigits(number, random));

const DRAWS = 20;
const valueIn = (number: string) => numbersIn(number)[0] ?? number;
const valuesIn = (text: string) => (text.match(/\d+(?:[.,]\d+)*/g) ?? []).map(valueIn);

/** Changes the numbers that are not `given`: each always to the same other, which is new to the text if one can be found. */
export function corruptComputedNumbers(reasoning: string, given: string, random: Random): string {
  const inWords = quantitiesInWords(given).map(({ value }) => value);
  const kept = new Set([...valuesIn(given), ...numbersIn(given), ...inWords]);
  const taken = new Set([...kept, ...valuesIn(reasoning)]);
  const others = new Map<string, string>();
  return reasoning.replace(STEP_OR_NUMBER, (number, step?: string) => {
    const value = valueIn(number);
    if (step !== undefined || kept.has(value)) return number;
    if (!others.has(value)) {
      let other = withOtherDigits(number, random);
      for (let draw = 1; draw < DRAWS && taken.has(valueIn(other)); draw++) other = withOtherDigits(number, random);
      others.set(value, other);
      taken.add(valueIn(other));
    }
    return others.get(value) ?? number;
  });
}

/** Blanks the step's own number, and keeps every position. */
export const withoutStepNumber = (step: string) => step.replace(STEP_NUMBER, (number) => " ".repeat(number.length));

/** A step's last number is its result. */
export function withWrongResult(step: string, random: Random): string {
  const result = [...withoutStepNumber(step).matchAll(/\d+/g)].findLast(
    ({ index }) => !/carry $/.test(step.slice(0, index)),
  );
  if (!result) return step;
  return step.slice(0, result.index) + wrongNumber(result[0], random) + step.slice(result.index + result[0].length);
}

const SIGN = /(?<=[\w)}] ?)\+|(?<=[\w)}] )-(?= )|(?<=\b[a-z)}])-(?=[a-z(\\]\b)/g;
const flip = (sign: string) => (sign === "+" ? "-" : "+");

export const hasSigns = (text: string) => text.search(SIGN) >= 0;

/** Swaps plus and minus between terms. A hyphen and a bullet stay. */
export const flipSigns = (text: string) => text.replace(SIGN, flip);

export function flipLastSign(text: string): string {
  const last = [...text.matchAll(SIGN)].at(-1);
  return last ? text.slice(0, last.index) + flip(last[0]) + text.slice(last.index + 1) : text;
}
