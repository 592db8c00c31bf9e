import { type Fault, wrong } from "./grade.js";

/** A sum of products. A subtracted term has -1 as a factor. */
export type Side = bigint[][];

export interface Equation {
  text: string;
  /** What stands between the equals signs. An expression that is never worked out has one side. */
  sides: Side[];
}

const CANDIDATE = /\(?\d(?:[\d()]| [-+*=] (?=[\d(])){0,40000}/g;
const WELL_FORMED = /^\d+(?: [-+*] \d+)*$/;
const MOST_FACTORS = 8;

export const productOf = (factors: bigint[]) => factors.reduce((product, factor) => product * factor, 1n);
export const valueOfSide = (side: Side) => side.reduce((sum, factors) => sum + productOf(factors), 0n);
export const termsOf = (equations: Equation[]) => equations.flatMap(({ sides }) => sides.flat().map(productOf));

function flatSide(text: string): Side | undefined {
  if (!WELL_FORMED.test(text)) return undefined;
  const side = text
    .replaceAll(" - ", " + -1 * ")
    .split(" + ")
    .map((term) => term.split(" * ").map(BigInt));
  return side.every((factors) => factors.length <= MOST_FACTORS) ? side : undefined;
}

function readSide(text: string): Side | undefined {
  const flat = text.replace(/(?<!\d)\(([^()]*)\)(?!\d)/g, (bracket, inner: string) => {
    const side = flatSide(inner);
    if (!side) return bracket;
    return side.length === 1 ? inner : String(valueOfSide(side));
  });
  return flatSide(flat) ?? flatSide(flat.replace(/^\(|\)$/, ""));
}

/** The arithmetic that a text writes in symbols, and the text with a # in the place of each piece. */
export function findEquations(text: string): { equations: Equation[]; prose: string } {
  const equations: Equation[] = [];
  const prose = text.replace(CANDIDATE, (candidate) => {
    if (!/[-+*]/.test(candidate)) return candidate;
    const sides = candidate.split(" = ").map(readSide);
    if (!sides.every((side) => side !== undefined)) return candidate;
    equations.push({ text: candidate, sides });
    return "#";
  });
  return { equations, prose };
}

/** A side may also carry on from the one before, as in 7 * 9 = 63 + 2 = 65. */
export function falseEquation({ text, sides }: Equation): Fault | undefined {
  const values = sides.map(valueOfSide);
  const holds = sides.every((side, index) => {
    const before = values[index - 1];
    return before === undefined || before === values[index] || (index < sides.length - 1 && before === side[0]?.[0]);
  });
  return holds ? undefined : wrong(`${text} is false`);
}
