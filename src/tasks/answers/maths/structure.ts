import { compact } from "./tidy.js";

/** How an answer is put together. Only the scalars at its leaves need algebra. */
export type Structure =
  | { kind: "scalar"; latex: string }
  | { kind: "equation"; left: string; right: string }
  /** A tuple, an interval, a vector or a matrix. */
  | { kind: "ordered"; brackets: string; parts: Structure[] }
  /** A `list` has no brackets, and its order counts. `named` is "x = 1, y = 2". */
  | { kind: "list" | "named" | "set" | "union"; parts: Structure[] };

const MATRIX = /^\\begin\{[pb]matrix\}(.*?)(?:\\\\ ?)?\\end\{[pb]matrix\}$/;
const GREEK = String.raw`\\(?:alpha|beta|gamma|delta|theta|lambda|mu|rho|sigma|tau|phi|omega)`;
const NAME = new RegExp(
  String.raw`^(?:(?:\\angle ?|\\Delta ?)?(?:[a-zA-Z]|[A-Z]{2,4}|[A-Za-z][a-z]{3,20}|\\text\{[a-zA-Z ]+\}|${GREEK})(?:_\w|_\{(?:\\text\{\w+\}|\\?\w+)\})?'*(?:\([\w, ]+\))?|\([a-z](?:, ?[a-z])+\))$`,
);
const COMPARISON = / ?(<|>|\\[lg]e(?![a-z])) ?/;

/** What a value may be given to: x, v_0, f'(2), AB, \angle A, "area" or (x, y). */
export const isName = (latex: string) => NAME.test(latex);

/** Splits outside all brackets. An interval may open with one kind and close with another. */
export function split(latex: string, separator: string): string[] {
  const parts = [];
  let [depth, start] = [0, 0];
  for (let at = 0; at < latex.length; at++) {
    const character = latex.charAt(at);
    if ("([{".includes(character)) depth++;
    else if (")]}".includes(character)) depth--;
    else if (depth === 0 && latex.startsWith(separator, at)) {
      parts.push(latex.slice(start, at).trim());
      start = at + separator.length;
    }
    if (depth < 0) return [latex];
  }
  return [...parts, latex.slice(start).trim()];
}

const ordered = (brackets: string, parts: string[]): Structure => ({
  kind: "ordered",
  brackets,
  parts: parts.map((part) => structureOf(part)),
});

/** `1 \pm x` is two members. */
const withBothSigns = (latex: string) =>
  latex.split("\\pm").length === 2 ? ["+", "-"].map((sign) => latex.replace("\\pm", sign)) : [latex];

const allDiffer = (texts: string[]) => new Set(texts).size === texts.length;

function namedOf(members: string[], names: string[], anyOrder: boolean): Structure {
  // Where all solutions are asked for, x_1 and x_2 only count them.
  const areCounted = anyOrder && new Set(names.map((name) => name.replace(/_\d$/, ""))).size === 1;
  const hasOwnOrder = /^(?:abc?d?|xyz?)$/.test(names.toSorted().join(""));
  const parts = (hasOwnOrder ? members.toSorted() : members).map((member) =>
    structureOf(areCounted ? member.replace(/^[^=]*= ?/, "") : member),
  );
  return { kind: "named", parts };
}

function listOf(members: string[], anyOrder: boolean): Structure {
  const sides = members.map((member) => split(member, "="));
  const names = sides.map(([name = "", value]) => (value && isName(name) ? compact(name) : ""));
  const areNamed = members.length > 1 && !names.includes("");
  if (areNamed && allDiffer(names)) return namedOf(members, names, anyOrder);
  const parts = members.flatMap(withBothSigns).map((member) => structureOf(member));
  if (parts.length === 1 && parts[0]) return parts[0];
  // "x = 1, x = 2" and "±1, 2" are solutions, whatever the question.
  const isSet = anyOrder || areNamed || parts.length > members.length;
  return { kind: members.every(intervalOf) ? "union" : isSet ? "set" : "list", parts };
}

/** `1 < x \le 2` is (1, 2]. */
function intervalOf(latex: string): Structure | undefined {
  const written = latex.split(COMPARISON);
  const chain = /^(?:>|\\ge)$/.test(written[1] ?? "") ? written.toReversed() : written;
  const place = chain.findIndex((part, index) => index % 2 === 0 && /^[a-z]$/.test(part));
  const sameWay = written.length === 3 || /<|l/.test(written[1] ?? "") === /<|l/.test(written[3] ?? "");
  const bounds = chain.filter((_, index) => index % 2 === 0 && index !== place);
  const fits = written.length === 3 ? place >= 0 : written.length === 5 && place === 2;
  if (!fits || !sameWay || bounds.some((bound) => /(?<![\\a-z])[a-z]/.test(bound))) return undefined;
  const isClosed = (sign = "") => sign.startsWith("\\");
  const brackets = (isClosed(chain[place - 1]) ? "[" : "(") + (isClosed(chain[place + 1]) ? "]" : ")");
  return ordered(brackets, [chain[place - 2] ?? "-\\infty", chain[place + 2] ?? "\\infty"]);
}

function matrixOf(body: string): Structure {
  const rows = split(body, "\\\\").map((row) => split(row, "&"));
  if (rows.length === 1 || rows.every((row) => row.length === 1)) return ordered("()", rows.flat());
  return { kind: "ordered", brackets: "matrix", parts: rows.map((row) => ordered("()", row)) };
}

/** Of a tidy expression. With `anyOrder`, a list without brackets is a set, unless it repeats a member. */
export function structureOf(written: string, anyOrder = false): Structure {
  const latex = written.replace(/^[a-z] ?\\in\b ?/, "").replace(/^\\langle ?(.*?) ?\\rangle$/, "($1)");
  const members = split(latex, ",");
  if (members.length > 1) return listOf(members, anyOrder && allDiffer(members));
  const pieces = split(latex, "\\cup");
  if (pieces.length > 1) return { kind: "union", parts: pieces.map((piece) => structureOf(piece)) };
  const [left = "", right, ...more] = split(latex, "=");
  if (right !== undefined && more.length === 0) return { kind: "equation", left, right };

  const matrix = latex.match(MATRIX)?.[1];
  if (matrix !== undefined) return matrixOf(matrix);
  if (latex === "\\emptyset" || latex === "\\{\\}") return { kind: "set", parts: [] };
  if (latex === "\\mathbb{R}") return ordered("()", ["-\\infty", "\\infty"]);
  const set = latex.match(/^\\?\{(.*?)\\?\}$/)?.[1];
  if (set && split(`${set},`, ",").length > 1) return listOf(split(set, ","), true);
  const inside = /^[([].*[)\]]$/.test(latex) ? split(latex.slice(1, -1), ",") : [];
  if (inside.length > 1) return ordered(latex.charAt(0) + latex.slice(-1), inside);
  if (withBothSigns(latex).length > 1) return listOf([latex], true);
  return intervalOf(latex) ?? { kind: "scalar", latex };
}
