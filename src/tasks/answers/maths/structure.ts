/** How an answer is put together. Only the scalars at its leaves need algebra. */
export type Structure =
  | { kind: "scalar"; latex: string }
  | { kind: "equation"; left: string; right: string }
  /** A tuple, an interval, a vector or a matrix. */
  | { kind: "ordered"; brackets: string; parts: Structure[] }
  | { kind: "set" | "union"; parts: Structure[] };

const MATRIX = /^\\begin\{[pb]matrix\}(.*?)(?:\\\\ ?)?\\end\{[pb]matrix\}$/;
const VARIABLE =
  /^(?:[a-zA-Z](?:_\w|_\{\w+\})?(?:\([a-z]\))?|\\(?:theta|alpha|beta|phi|lambda)|\([a-z](?:, ?[a-z])+\))$/;
const COMPARISON = / ?(<|>|\\[lg]e(?![a-z])) ?/;

export const isVariable = (latex: string) => VARIABLE.test(latex);

/** Splits outside all brackets. An interval may open with one kind and close with another. */
function split(latex: string, separator: string): string[] {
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
  parts: parts.map(structureOf),
});

/** `1 \pm x` is two members. */
const withBothSigns = (latex: string) =>
  latex.split("\\pm").length === 2 ? ["+", "-"].map((sign) => latex.replace("\\pm", sign)) : [latex];

function listOf(members: string[]): Structure {
  const sides = members.map((member) => split(member, "="));
  const names = new Set(sides.map(([name = "", value]) => (value && isVariable(name) ? name : "")));
  // "x = 1, y = 2" is a point, and "x = 1, x = 2" two solutions.
  if (members.length > 1 && names.size === members.length && !names.has(""))
    return ordered(
      "()",
      sides.sort().map(([, value = ""]) => value),
    );
  const kind = members.every(intervalOf) ? "union" : "set";
  const parts = members.flatMap(withBothSigns).map(structureOf);
  return parts.length === 1 && parts[0] ? parts[0] : { kind, parts };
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

/** Of a tidy expression. */
export function structureOf(written: string): Structure {
  const latex = written.replace(/^[a-z] ?\\in\b ?/, "").replace(/^\\langle ?(.*?) ?\\rangle$/, "($1)");
  const members = split(latex, ",");
  if (members.length > 1) return listOf(members);
  const pieces = split(latex, "\\cup");
  if (pieces.length > 1) return { kind: "union", parts: pieces.map(structureOf) };
  const [left = "", right, ...more] = split(latex, "=");
  if (right !== undefined && more.length === 0) return { kind: "equation", left, right };

  const matrix = latex.match(MATRIX)?.[1];
  if (matrix !== undefined) return matrixOf(matrix);
  if (latex === "\\emptyset" || latex === "\\{\\}") return { kind: "set", parts: [] };
  if (latex === "\\mathbb{R}") return ordered("()", ["-\\infty", "\\infty"]);
  const set = latex.match(/^\\?\{(.*?)\\?\}$/)?.[1];
  if (set && split(`${set},`, ",").length > 1) return listOf(split(set, ","));
  const inside = /^[([].*[)\]]$/.test(latex) ? split(latex.slice(1, -1), ",") : [];
  if (inside.length > 1) return ordered(latex.charAt(0) + latex.slice(-1), inside);
  if (withBothSigns(latex).length > 1) return listOf([latex]);
  return intervalOf(latex) ?? { kind: "scalar", latex };
}
