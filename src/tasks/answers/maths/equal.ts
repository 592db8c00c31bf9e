import { foldText } from "../fold-text.js";
import { provedEqual } from "./algebra.js";
import { asksForASet, inOneNotation, sizeBeforeUnit } from "./notation.js";
import { rationalIn } from "./rational.js";
import { isName, type Structure, structureOf } from "./structure.js";
import { compact } from "./tidy.js";

const IN_A_BASE = /^(-?\d[\dA-F]*)(?:_(\d|b)|_\{(\d+)\})?$/;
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
  const [one = "", other = ""] = [first, second].map((latex) => compact(latex).replace(/^\+/, ""));
  if (one === other) return true;
  if (first.endsWith("\\%")) return samePercentage(first, second);
  if (second.endsWith("\\%")) return samePercentage(second, first);
  const [value, otherValue] = [rationalIn(first), rationalIn(second)];
  if (value && otherValue) return value === otherValue;
  if ((value && isUnworked(second)) || (otherValue && isUnworked(first))) return false;
  if ([one, other].some((latex) => /^-?\d[\dA-F]*_/.test(latex))) return sameNumeral(one, other);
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

type Several = Extract<Structure, { parts: Structure[] }>;

function sameParts(first: Several, second: Several): boolean {
  const shapes = [first, second].map((one) => (one.kind === "ordered" ? one.brackets : one.kind)).sort();
  const inOrder = () =>
    first.parts.length === second.parts.length &&
    first.parts.every((part, at) => second.parts[at] && same(part, second.parts[at]));
  const isPoint = ({ kind, parts }: Several) => kind === "named" && parts[0]?.kind === "equation";
  switch (shapes.join(" ")) {
    case "named set":
      return isPoint(first) || isPoint(second) ? inOrder() : sameMembers(first.parts, second.parts);
    case "list set":
    case "named named":
    case "set set":
    case "union union":
      return sameMembers(first.parts, second.parts);
    case "() named":
    case "list named":
      return inOrder();
    default:
      return shapes[0] === shapes[1] && inOrder();
  }
}

function same(first: Structure, second: Structure): boolean {
  if (first.kind === "equation") {
    const { left, right } = first;
    if (second.kind !== "equation") return isName(left) && same(structureOf(right), second);
    if (compact(left) === compact(second.left)) return same(structureOf(right), structureOf(second.right));
    const difference = `(${second.left})-(${second.right})`;
    return sameScalar(`(${left})-(${right})`, difference) || sameScalar(`(${right})-(${left})`, difference);
  }
  if (second.kind === "equation") return same(second, first);
  if (first.kind === "scalar") return second.kind === "scalar" && sameScalar(first.latex, second.latex);
  return second.kind !== "scalar" && sameParts(first, second);
}

/** Of two tidy expressions. They are equal only if that is shown exactly. */
export function sameExpression(first: string, second: string, question = ""): boolean {
  if (compact(first) === compact(second)) return true;
  if (Math.max(first.length, second.length) > LONGEST) return false;
  const anyOrder = first.includes(",") && second.includes(",") && asksForASet(question, first);
  const parsed = (latex: string) => structureOf(inOneNotation(latex), anyOrder);
  const [size, otherSize] = [sizeBeforeUnit(first, question), sizeBeforeUnit(second, question)];
  // One may leave the unit out, but "3 m" is not "3 s".
  return same(parsed((!otherSize && size) || first), parsed((!size && otherSize) || second));
}
