import { lastBoxed } from "../boxed.js";
import { isUnit, keepsValue } from "../units.js";

// biome-ignore format: a table
const SYMBOLS: Record<string, string> = {
  π: "\\pi ", θ: "\\theta ", "∞": "\\infty ", "×": "\\times ", "·": "\\cdot ", "⋅": "\\cdot ", "÷": "\\div ", "±": "\\pm ",
  "≤": "\\le ", "≥": "\\ge ", "∪": "\\cup ", "∈": "\\in ", "∅": "\\emptyset ", "°": "^\\circ", "−": "-", "–": "-", "⁄": "/",
};
const SYMBOL = new RegExp(`[${Object.keys(SYMBOLS).join("")}]`, "g");
const BRACKETED = String.raw`\(((?:[^()]|\([^()]{0,100}\)){1,200})\)`;
const TYPED_ROOT = new RegExp(String.raw`(?:\\?sqrt|√) ?${BRACKETED}|(?:(?<!\\)sqrt|√) ?(\d+|[a-z])`, "g");
const TYPED_POWER = new RegExp(String.raw`\^(?:${BRACKETED}|(\d{2,}|-\d+))`, "g");
const TYPED_NAME = /(?<![\\a-z])(?:pi|(?:arc)?(?:sin|cos|tan)|cot|csc|log|ln)(?![a-z])(?![^{}]*[a-z]{4})/g;
const BARE_ARGUMENT = String.raw` ?(\w|\\[a-z]+)`;
const GROUP = String.raw`\{(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,99}\}){0,99}\}){0,199}\}`;
const BARE_FIRST = new RegExp(String.raw`(\\frac|\\sqrt(?:\[\d+\])?)${BARE_ARGUMENT}`, "g");
const BARE_SECOND = new RegExp(String.raw`(\\frac ?${GROUP})${BARE_ARGUMENT}`, "g");
const SCALES: Record<string, string> = { thousand: "3", million: "6", billion: "9", trillion: "12" };

function inLatex(text: string): string {
  return text
    .replace(/[⁰¹²³⁴-⁹⁻]+/g, "^{$&}")
    .replace(/[₀-₉]+/g, "_{$&}")
    .replace(/(?<=\d)(?=[¼-¾⅐-⅞])/g, " ")
    .normalize("NFKC")
    .replace(SYMBOL, (symbol) => SYMBOLS[symbol] ?? symbol)
    .replace(TYPED_ROOT, "\\sqrt{$1$2}")
    .replace(/(?<=[\w)])\*\*(?=[\w(-])/g, "^")
    .replace(/\*\*|`/g, "")
    .replace(TYPED_POWER, "^{$1$2}")
    .replace(/(?<!\^\{?) ?\* ?/g, " \\cdot ")
    .replace(TYPED_NAME, "\\$& ")
    .replace(/(?<![\\a-z])(?:inf(?:inity)?|oo)\b/g, "\\infty")
    .replace(/([<>])=/g, (_, sign) => (sign === "<" ? "\\le " : "\\ge "))
    .replace(/(?<=[a-z ])!=|≠/g, "\\neq ")
    .replace(/(?<!\\)%| percent\b/g, "\\%");
}

function withoutLayout(text: string): string {
  return text
    .replace(/(?<=\d)(?:\{,\}|,\\! ?|\\,)(?=\d{3}(?!\d))/g, "")
    .replace(/\\\\|\\[,;: ]|\\q?quad\b|~/g, (found) => (found === "\\\\" ? " \\\\ " : " "))
    .replace(/(?<!\\)\\[!()[\]]|\\?\p{Sc}|\\(?:left|right|[bB]igg?[lr]?|displaystyle)(?![a-z])\.?/gu, "")
    .replace(/\\[dtc](frac|binom)/g, "\\$1")
    .replace(/\\([lg]e)q(?:slant)?/g, "\\$1")
    .replace(/\\varnothing/g, "\\emptyset")
    .replace(/\\(?:mathrm|operatorname) ?\{([ie])\}|\\(?:mathbf|boldsymbol)(?=\{) ?\{([^{}]*)\}/g, "$1$2")
    .replace(/\\(?:text(?:bf|it|rm|normal)?|mbox|mathrm) ?\{/g, "\\text{")
    .replace(/\s+/g, " ")
    .trim();
}

function withoutUnits(text: string): string {
  const angled = /\\(?:sin|cos|tan|cot|sec|csc)/.test(text);
  return (
    angled ? text : text.replace(/ ?(?:\^ ?(?:\\circ|\{\\circ\})|\\degree)(?: ?(?:[CF]\b|\\text\{ ?[CF]\}))?/g, "")
  )
    .replace(
      /(?<=\d) ?(?:\\text\{ ?)?(thousand|[mb]illion|trillion)\b([a-z ]*)\}?$/,
      (_, scale: string) => ` \\times 10^{${SCALES[scale]}}`,
    )
    .replace(/ ?\\text\{ ?percent\}/, "\\%")
    .replace(
      /(?<=[\w})\]])(?<!\\[a-z]{0,9}(?<!pi)) ?\\text\{([\p{L} ./^23]+)\}(?:\^\{?[23]\}?)?(?=$|[,)])/gu,
      (unit, words: string) => (keepsValue(words) ? "" : unit),
    )
    .replace(/(?<=[\d}]|\\pi) (\p{L}{2}[\p{L} /]*)(?:\^\{?[23]\}?)?$/u, (unit, words: string) =>
      isUnit(words) ? "" : unit,
    );
}

/** Only where it cannot separate two values, as it does in "(1,200)". */
const withoutThousandsCommas = (text: string) =>
  text.replace(/(?<=^-?|= ?-?|(?<!\\)\{)[1-9]\d{0,2}(?:,\d{3})+(?![\d,])/g, (number) => number.replaceAll(",", ""));

/**
 * An expression in LaTeX with one spelling for each notation, and without layout, currency or units. Gold answers and
 * replies both go through it: `\dfrac12`, `sqrt(50)` and `90^\circ` become `\frac{1}{2}`, `\sqrt{50}` and `90`.
 */
export function tidyExpression(written: string): string {
  const latex = withoutLayout(inLatex(lastBoxed(written) ?? written))
    .replace(/ ?[.,;。]$/, (end, at: number, all: string) =>
      /\.\w$/.test(all.slice(0, at)) && !/\d$/.test(all.slice(0, at)) ? end : "",
    )
    .replace(/,? ?(?:\\text\{ ?(?:and|or) ?\}| (?:and|or) ) ?(?![^{}]*[a-z]{3}\})/g, ", ")
    .replace(/^\\text\{ ?(-?\d[^{}]*|\(?[A-Z]\)?)\}$/, "$1")
    .replace(BARE_FIRST, "$1{$2}")
    .replace(BARE_SECOND, "$1{$2}");
  return withoutThousandsCommas(withoutUnits(latex))
    .replace(/(?<=[([{]) (?<!\\text\{ )| (?=[)\]},])/g, "")
    .replace(/ {2,}/g, " ")
    .trim();
}

/** For comparing two spellings. A space between digits is kept: "1 1/2" is not "11/2". */
export const compact = (latex: string) => latex.replace(/(?<!\d) | (?!\d)/g, "").replace(/([_^])\{(\w)\}/g, "$1$2");
