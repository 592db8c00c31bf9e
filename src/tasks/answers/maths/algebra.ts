import { createRequire } from "node:module";
import { createContext, Script } from "node:vm";
import type { ComputeEngine, Expression } from "@cortex-js/compute-engine";

const TIME_LIMIT_MS = 5000;
const LONGEST = 400;
/** The library also runs sums, integrals and assignments. An answer has no need of those. */
const KNOWN_COMMAND =
  /\\(?:frac|sqrt|binom|cdot|times|div|pi|(?:arc)?(?:sin|cos|tan)|cot|sec|csc|log|ln|[lr]floor|[lr]ceil|circ|alpha|beta|gamma|theta|phi|lambda|mu|omega)(?![a-zA-Z])/g;
/** A power of a power, or a long exponent or factorial, has too many digits to work out. */
const TOO_LARGE = /\^\{[^{}]*(?:\^|\d{5})|\d{5}!|!\)?!/;
/** The library would work out a power of e in floating point, and take `a(b + c)` for a call. */
const asVariables = (latex: string) =>
  latex.replace(/\\[a-zA-Z]+|([a-zA-Z])(?=( ?\()?)/g, (found, letter?: string, bracket?: string) => {
    const name = letter === "e" ? "\\eta " : found;
    return letter && bracket && !"fgh".includes(letter) ? `${name}\\cdot ` : name;
  });

const isAlgebra = (latex: string) =>
  latex.length <= LONGEST &&
  !TOO_LARGE.test(latex) &&
  /^[\w +\-/^.!|()[\]{}]+$/.test(latex.replace(KNOWN_COMMAND, "+"));

let engine: ComputeEngine | undefined;
const sandbox = createContext({});
const callWork = new Script("work()");

/** Undefined if the work fails or runs out of time. The library takes most of a second to load, so it waits till now. */
function withEngine<T>(work: (engine: ComputeEngine) => T): T | undefined {
  engine ??= new (createRequire(import.meta.url)("@cortex-js/compute-engine").ComputeEngine)() as ComputeEngine;
  const current = engine;
  // The library infers what each letter stands for, which must not carry over to another answer.
  current.pushScope();
  try {
    sandbox.work = () => work(current);
    const result = callWork.runInContext(sandbox, { timeout: TIME_LIMIT_MS });
    current.popScope();
    return result;
  } catch {
    engine = undefined;
    return undefined;
  }
}

const parse = (engine: ComputeEngine, latex: string) => engine.parse(asVariables(latex), { parseNumbers: "rational" });

/** A value for each variable, which depends on its name alone. */
const sampleFor = (name: string) => 0.3 + (([...name].reduce((sum, c) => sum * 7 + c.charCodeAt(0), 0) * 0.618034) % 1);

function estimate(expression: Expression): { re: number; im: number } {
  return expression.subs(Object.fromEntries(expression.unknowns.map((name) => [name, sampleFor(name)]))).N();
}

function compare(engine: ComputeEngine, first: Expression, second: Expression): boolean {
  if (!first.isValid || !second.isValid) return false;
  // An estimate only ever shows that two values differ, and is far quicker than a proof.
  const [a, b] = [estimate(first), estimate(second)];
  const [gap, size] = [Math.hypot(a.re - b.re, a.im - b.im), Math.hypot(a.re, a.im)];
  if (gap > 1e-9 * Math.max(size, 1)) return false;

  const vanishes = (left: Expression, right: Expression) =>
    engine.function("Subtract", [left, right]).simplify().json === 0;
  const product = (...factors: Expression[]) =>
    engine.function("ExpandAll", [engine.function("Multiply", factors)]).evaluate();
  const isExact = (expression: Expression) => !/\d\.\d|\de-/.test(JSON.stringify(expression.json));
  const agree = (left: Expression, right: Expression) => isExact(left) && isExact(right) && vanishes(left, right);
  if (agree(first, second)) return true;
  if (!Number.isFinite(gap)) return false;

  const [[top, bottom], [otherTop, otherBottom]] = [first.numeratorDenominator, second.numeratorDenominator];
  if (agree(product(top, otherBottom), product(otherTop, bottom))) return true;
  // Constants that lie this close are equal if their squares or cubes are.
  const areConstants = first.unknowns.length + second.unknowns.length === 0 && gap < 1e-9 * size;
  const power = (base: Expression, times: number) => product(...Array<Expression>(times).fill(base));
  return areConstants && [2, 3].some((times) => agree(power(first, times), power(second, times)));
}

const MOST_REMEMBERED = 100_000;
const remembered = new Map<string, boolean>();

/** Whether exact algebra shows two scalars to be equal. No tolerance is used: it would call 10^-12 and 0 equal. */
export function provedEqual(first: string, second: string): boolean {
  if (!isAlgebra(first) || !isAlgebra(second)) return false;
  const [one = "", other = ""] = [first, second].sort();
  const key = `${one}=${other}`;
  const equal =
    remembered.get(key) ?? withEngine((engine) => compare(engine, parse(engine, one), parse(engine, other))) ?? false;
  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  remembered.set(key, equal);
  return equal;
}
