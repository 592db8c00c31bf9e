// What a comparison allows for, beyond what tidying has done. Prompts and run folders hold answers as they were tidied,
// so a new notation goes here and not there.
import { isUnit } from "../units.js";

// biome-ignore format: a table
const COMMANDS: Record<string, string> = {
  "⌊": "lfloor", "⌋": "rfloor", "⌈": "lceil", "⌉": "rceil", α: "alpha", β: "beta", γ: "gamma", λ: "lambda", μ: "mu", φ: "phi", ω: "omega",
};
const CALL = /(?:\\|(?<![a-z]))(exp|abs|floor|ceil) ?\(((?:[^()]|\([^()]*\))+)\)/g;

export function inOneNotation(latex: string): string {
  return latex
    .replace(/\\([lg])t(?![a-z])/g, (_, side) => (side === "l" ? "<" : ">"))
    .replace(/\\ne(?![a-z])/g, "\\neq")
    .replace(/\\[lr]?vert(?![a-z])/g, "|")
    .replace(/[^ -~]/g, (mark) => (COMMANDS[mark] ? `\\${COMMANDS[mark]} ` : mark))
    .replace(CALL, (_, name: string, inside: string) =>
      name === "exp" ? `e^{${inside}}` : name === "abs" ? `|${inside}|` : `\\l${name} ${inside}\\r${name} `,
    );
}

/** One term of figures, perhaps with a name, and what follows it. A lone letter must stand apart. */
const MEASURE =
  /^((?:[^=]+= ?)?-?(?:[\d.{}/ ]|\\(?:frac|sqrt|pi|times|cdot)|\^\{?-?)*(?:[\d}]|\\pi))(?: |(?=[a-z]{2}|\\text))(\D.*)$/;

/** The 12 of "12 m/s". Letters that the question calculates with are variables, and no unit. */
export function sizeBeforeUnit(latex: string, question: string): string | undefined {
  const [, size, unit = ""] = latex.match(MEASURE) ?? [];
  const words = unit
    .replace(/\\Omega/, "ohm")
    .replace(/\\(?:text|cdot)|\^\{?-?\d|[{}/]/g, " ")
    .split(" ")
    .filter(Boolean);
  const isVariable = (letter: string) => new RegExp(`[{$=+^(-] ?\\d* ?${letter}\\b|\\b${letter} ?[=+^]`).test(question);
  const isPlainUnit = (word: string) =>
    /^[a-z]+$/i.test(word) &&
    isUnit(word) &&
    (word.length > 2 || unit.includes("\\text") || ![...word].some(isVariable));
  return words.length > 0 && words.every(isPlainUnit) ? size : undefined;
}

const ASKS_FOR_ALL =
  /\b(?:(?:find|enter|list|determine|give|compute|what are)\b[^.?,]{0,40}\b(?:all|roots|solutions|zeros|eigenvalues|possible values)|(?:what|which) values|values of \$?[a-z]\$? (?!and))\b/i;
const FIXES_ORDER =
  /\bin (?!some )(?:\w+ ){0,2}order\b(?! to| for)|\b(?:respectively|sorted|from (?:least|smallest|greatest|largest))\b|\b(?:for|of) \$?[a-z]\$?(?:,| and) \$?[a-z]\b/i;

/** Whether the question shows that the order of this list does not count. The numbers that solve a system are a point. */
export function asksForASet(question: string, list: string): boolean {
  if (/\b(?:any|either) order\b/i.test(question)) return true;
  const equations = question.split("=").length - 1;
  const solves = /\bsolve\b/i.test(question) && equations > 0;
  if (solves && equations > 1 && !list.startsWith("(")) return false;
  return (solves || ASKS_FOR_ALL.test(question)) && !FIXES_ORDER.test(question);
}
