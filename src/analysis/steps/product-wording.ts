import { type Equation, findEquations, productOf, type Side, termsOf } from "./equations.js";
import type { Operands } from "./grade.js";
import { namedPlace, tenToThe } from "./place-names.js";
import { wholeNumbers } from "./sentences.js";

export interface Product {
  factors: Operands;
  /** Missing where a step says what to multiply and stops. */
  result: bigint | undefined;
  /** The place that the step names. */
  place: number | undefined;
  /** In words, or with a remark on zeros, "by the tens digit 9" may mean by 90. */
  mayBeShifted: boolean;
}

export interface ProductStep {
  text: string;
  products: Product[];
  /** Those that must hold, besides the products. Adding up the partial products is not among them. */
  equations: Equation[];
  /** The value of every term of every equation. */
  terms: bigint[];
  /** The 627 in "the tens digit of 627". */
  owners: bigint[];
  /** The numbers outside equations. */
  mentioned: bigint[];
}

const OWNER =
  /(\b(?:digits?|place|ones|tens|hundreds|thousands)(?:,? \(?\d+\)?)?(?: \([^()]{0,40}\))?),? (?:of|in|from) (?:the )?(?:number )?(\d+)(?: -(?= ))?/g;
const COUNT =
  /\b\d[- ](?:digits?|steps?|zero(?:e?s)?|places?|positions?)\b|\b(?:a|an|one|two|three|extra|add|adding|append) 0s?\b|\bnumber ?[12]\b ?/g;
const VERB = /\b(?:multipl(?:y|ying|ied)|product of)\b/;
const FACTORS = /^(.*?)\b(?:by|and|with)\b(.*)/;
export const RESULT_MARK = String.raw`(?:=|:|\bget|\bgiv(?:es?|ing)(?: us)?|\bis|'s|\bresult(?:s|ing) in|\byields):? `;
const MARKED_NUMBER = new RegExp(`${RESULT_MARK}\\d+`, "g");
export const SHIFTING = /\bshift|\bzero|to the left/;
// Where symbols follow, they are the step: a digit that the words misname harms no product.
const NAMED_DIGIT = /\bdigit \d\b/g;
const ASIDE = / ?\([^()\d]{0,100}\)/g;
const GIVES =
  /( \* \d+\)?)(?:(?:,? which| to| and|, we|[.,] (?:this|that|the (?:result|product)))? (?:gives?(?: us)?|get|is|yields|makes|results in):?|, (?:which )?=) (?=\d+\b(?! \*))/g;

export const significant = (value: bigint) => String(value).replace(/(?<!0)0+$/, "");
export const isWhole = ([left, right]: readonly bigint[], [first, second]: Operands) =>
  (left === first && right === second) || (left === second && right === first);

/** 493 * 2 * 10 is 493 * 20. */
function twoFactors(factors: bigint[], operands: Operands): Operands | undefined {
  const [left, right, ...scales] = factors;
  if (left === undefined || right === undefined) return undefined;
  if (scales.length === 0) return [left, right];
  const kept = factors.find((factor) => operands.includes(factor)) ?? left;
  return [kept, productOf(factors.toSpliced(factors.indexOf(kept), 1))];
}

const isSum = (side: Side) => side.length > 1 && side.every((factors) => factors.length === 1);

/** Each product with its result, which in a * b + a * c = d + e is the term that faces it. */
function productsIn({ sides }: Equation, operands: Operands) {
  const distributes = (side: Side) => side.length > 1 && side.every((factors) => factors.length > 1);
  const start = Math.max(0, sides.findIndex(distributes));
  const side = sides[start] ?? [];
  const results = sides
    .slice(start + 1)
    .findLast((later) => later.length === side.length && later.every((term) => term.length === 1));
  return side.flatMap((term, index) => {
    const factors = twoFactors(term, operands);
    // In 463 * 9 = 4167 * 10 = 41670 the result is the number that the next side carries on from.
    const next = sides[start + 1]?.[0]?.[0];
    const result = side.length === 1 && next === productOf(term) ? next : results?.[index]?.[0];
    return factors ? [{ factors, result }] : [];
  });
}

/** The part of an equation that is reasoning, and not the answer. */
function workingOf(equation: Equation, operands: Operands): Equation[] {
  const [first = []] = equation.sides;
  const isLoneProduct =
    equation.sides.length === 2 &&
    first.length === 1 &&
    first[0]?.length === 2 &&
    equation.sides[1]?.flat().length === 1;
  if (isSum(first) || isLoneProduct) return [];
  if (first.length === 1 && !isWhole(first[0] ?? [], operands)) return [equation];
  const sides = equation.sides.filter((side) => side.length > 1 || side[0]?.length !== 1);
  return [{ ...equation, sides: sides.filter((side) => !isSum(side)) }];
}

/** "Multiply 493 by the tens digit 2, which is 20, to get 9860" has the factors 493 and 2. */
function wordedProduct(words: string, place: number | undefined, operands: Operands) {
  const verb = words.search(VERB);
  if (verb < 0) return undefined;
  const [, first = "", second = ""] = words.slice(verb).match(FACTORS) ?? [];
  const left = wholeNumbers(first)[0] ?? wholeNumbers(words.slice(0, verb)).at(-1);
  const [right, ...later] = wholeNumbers(second);
  if (left === undefined || right === undefined) return undefined;
  const digitUnsaid = later.length === 0 && /(?:=|\bget|\bgives(?: us)?|result is) \d/.test(second);
  if (digitUnsaid && place !== undefined && operands.includes(left)) {
    const digit = ((operands[0] + operands[1] - left) / tenToThe(place)) % 10n;
    return { factors: [left, digit] as const, result: right };
  }
  const marked = wholeNumbers(second.replace(/\d+/, "").match(MARKED_NUMBER)?.join() ?? "");
  const restates = (number: bigint) => [left, right].some((factor) => significant(factor) === significant(number));
  const resemblesFactor = restates(left * right) || words.includes("=");
  const result = marked.find((number) => !restates(number)) ?? (resemblesFactor ? marked.at(-1) : undefined);
  return { factors: [left, right] as const, result };
}

/** What one step of a multiplication claims, without any regard to whether it is so. */
export function readProductStep(text: string, operands: Operands): ProductStep {
  const owners: bigint[] = [];
  const bare = text.replace(COUNT, "").replace(OWNER, (_, digit, owner) => {
    owners.push(BigInt(owner));
    return digit;
  });
  const place = namedPlace(text);
  const found = findEquations(bare.replace(ASIDE, "").replace(GIVES, "$1 = "));
  const inSymbols = found.equations.flatMap((equation) => productsIn(equation, operands));
  const worded = wordedProduct(found.prose.split("#", 1)[0] ?? "", place, operands);
  const announces = worded?.result === undefined && inSymbols.length > 0;
  const mayBeShifted = SHIFTING.test(text);
  const products = [
    ...(worded && !announces ? [{ ...worded, place, mayBeShifted: true }] : []),
    ...inSymbols.map((product, index) => ({
      ...product,
      place: index === 0 ? place : undefined,
      mayBeShifted,
    })),
  ];
  return {
    text,
    products,
    equations: found.equations.flatMap((equation) => workingOf(equation, operands)),
    owners,
    mentioned: wholeNumbers(announces ? found.prose.replace(NAMED_DIGIT, "") : found.prose),
    terms: termsOf(found.equations),
  };
}
