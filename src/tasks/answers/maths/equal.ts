import { foldText } from "../fold-text.js";
import { provedEqual } from "./algebra.js";
import { rationalIn } from "./rational.js";
import { isVariable, type Structure, structureOf } from "./structure.js";
import { compact } from "./tidy.js";

const IN_A_BASE = /^([\dA-F]+)(?:_(\d)|_\{(\d+)\})?$/;
/** Only a degenerate answer is longer, and matching the members of two sets takes quadratic time. */
const LONGEST = 1000;

/** As a product of its letters, "east" would equal "seat". */
const isWords = (latex: string) => /\\text|(?<![\\a-z])[a-z]{4}|^\(?[A-Z]\)$/i.test(latex);
const wordsOf = (latex: string) => foldText(latex.replace(/\\text\{([^{}]*)\}/g, "$1"));

/** 25% is both 25 and 1/4, as a question may ask for either. */
function samePercentage(percentage: string, other: string): boolean {
  const size = percentage.slice(0, -2).trim();
  if (other.endsWith("\\%")) return sameScalar(size, other.slice(0, -2).trim());
  return sameScalar(size, other) || sameScalar(`\\frac{${size}}{100}`, other);
}

/** A question that asks for base 8 is answered by 52 as well as by 52_8. */
function sameNumeral(first: string, second: string): boolean {
  const [[, digits, ...base], [, otherDigits, ...otherBase]] = [
    first.match(IN_A_BASE) ?? [],
    second.match(IN_A_BASE) ?? [],
  ];
  return digits !== undefined && digits === otherDigits && !(base.join("") && otherBase.join(""));
}

/** A reply that only repeats the question's "1/4 + 1/4" has not answered 1/2. */
function isUnworked(latex: string): boolean {
  const terms = latex.split(/(?<=[\d}]) ?(?:[-+]|\\(?:cdot|times|div)) ?/);
  return terms.length > 1 && terms.every((term) => rationalIn(term));
}

const forAlgebra = (latex: string) => latex.replace(/(?<![\d.])(\d+) (\d+)\/(\d+)/g, "$1\\frac{$2}{$3}");

function sameScalar(first: string, second: string): boolean {
  const [one, other] = [first, second].map((latex) => compact(latex).replace(/^\+/, ""));
  if (one === other) return true;
  if (first.endsWith("\\%")) return samePercentage(first, second);
  if (second.endsWith("\\%")) return samePercentage(second, first);
  const [value, otherValue] = [rationalIn(first), rationalIn(second)];
  if (value && otherValue) return value === otherValue;
  if ((value && isUnworked(second)) || (otherValue && isUnworked(first))) return false;
  if (/^\d[\dA-F]*_/.test(first) || /^\d[\dA-F]*_/.test(second)) return sameNumeral(first, second);
  if (isWords(first) || isWords(second)) return wordsOf(first) === wordsOf(second);
  if (/^(?:yes|no|odd)$/i.test(first)) return first.toLowerCase() === second.toLowerCase();
  return provedEqual(forAlgebra(first), forAlgebra(second));
}

function sameMembers(first: Structure[], second: Structure[]): boolean {
  const left = [...second];
  const matches = (part: Structure) => {
    const place = left.findIndex((other) => same(part, other));
    return place >= 0 && left.splice(place, 1).length > 0;
  };
  return first.length === second.length && first.every(matches);
}

function same(first: Structure, second: Structure): boolean {
  if (first.kind === "equation") {
    const { left, right } = first;
    if (second.kind !== "equation") return isVariable(left) && same(structureOf(right), second);
    if (compact(left) === compact(second.left)) return same(structureOf(right), structureOf(second.right));
    const difference = `(${second.left})-(${second.right})`;
    return sameScalar(`(${left})-(${right})`, difference) || sameScalar(`(${right})-(${left})`, difference);
  }
  if (second.kind === "equation") return same(second, first);
  if (first.kind === "scalar") return second.kind === "scalar" && sameScalar(first.latex, second.latex);
  if (first.kind !== "ordered") return second.kind === first.kind && sameMembers(first.parts, second.parts);
  if (second.kind !== "ordered" || first.brackets !== second.brackets) return false;
  const { parts } = second;
  return first.parts.length === parts.length && first.parts.every((part, at) => parts[at] && same(part, parts[at]));
}

/** Of two tidy expressions. They are equal only if that is shown exactly. */
export function sameExpression(first: string, second: string): boolean {
  if (compact(first) === compact(second)) return true;
  return Math.max(first.length, second.length) <= LONGEST && same(structureOf(first), structureOf(second));
}
