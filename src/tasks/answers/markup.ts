const BOX = /\\(?:boxed|fbox) ?\{((?:[^{}]|\{(?:[^{}]|\{[^{}]{0,200}\}){0,200}\}){0,5000})\}/g;
const FRACTION = /(\d ?)?\\[dtc]?frac ?(?:\{([^{}]{1,1000})\}|(\d)) ?(?:\{([^{}]{1,1000})\}|(\d))/g;
// biome-ignore format: a table
const LATEX_SYMBOLS: Record<string, string> = {
  times: "×", cdot: "×", div: "÷", approx: "≈", pi: "π", sqrt: "√",
  ne: "≠", neq: "≠", le: "≤", leq: "≤", ge: "≥", geq: "≥", lt: "<", gt: ">",
};

function fraction(_: string, whole = "", top = "", topDigit = "", bottom = "", bottomDigit = ""): string {
  return `${whole && `${whole.trim()} `}${top.trim()}${topDigit}/${bottom.trim()}${bottomDigit}`;
}

function withoutLatex(text: string): string {
  return text
    .replace(/(?<=\d)(?:\{,\}|,\\!|\\[,; ])(?=\d{3})/g, ",")
    .replace(BOX, "⟦$1⟧")
    .replace(FRACTION, fraction)
    .replace(/\^\{?\\circ\}?/g, "°")
    .replace(/\\(?:overline|bar|dot)(?=\{?\d)/g, "‾")
    .replace(/\\(?:n(?=[A-Z]|\b)|[,;:! ()[\]\\]|q?quad)/g, " ")
    .replace(/\\([a-z]+)|\\/gi, (_, name = "") => (Object.hasOwn(LATEX_SYMBOLS, name) ? `${LATEX_SYMBOLS[name]}` : ""))
    .replace(/[{}]/g, "");
}

function withoutUnicodeForms(text: string): string {
  return text
    .replace(/(?<=\d)[\u00a0\u2007\u2009\u202f'’](?=\d{3}(?!\d))/g, ",")
    .replace(/[⁰¹²³⁴-⁹⁻]+/g, "^$&")
    .replace(/(?<=\d)(?=[¼-¾⅐-⅞])/g, " ")
    .normalize("NFKC")
    .replace(/⁄/g, "/")
    .replace(/[−–‐‑]/g, "-")
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"');
}

function withoutMarkdown(text: string): string {
  return text
    .replace(/<<[^<>=]{1,200}=[^<>]{1,50}>>(?=\p{Sc}?-?\.?\d)/gu, "")
    .replace(/<\/[a-z]{1,10}>|<(?:strong|em|br)>|<[biu]>(?=[^<]{1,200}<\/)/g, "")
    .replace(/\*\*([A-Z])\*\*(?![.):] ?\w|\))/g, "($1)")
    .replace(/(?<=\d)\*\*(?=\d)/g, "^")
    .replace(/(?<=[\w)%] )\*(?= )|(?<=[\d)])\*(?=[\d($])/g, "×")
    .replace(/~~[^~]{1,200}~~|[*`]|(?<![a-z\d])_|_(?![a-z\d])/gi, "");
}

const MONEY_SCALES: Record<string, string> = { k: "thousand", m: "million", b: "billion" };

/** "5k" and "5m" are amounts only after a currency sign. */
function withoutCurrency(text: string): string {
  return text
    .replace(
      /(?<=\p{Sc}[\d.,]{1,20})(?:[kKMB]|MM|bn|mn)\b(?!\$)/gu,
      (scale) => ` ${MONEY_SCALES[scale.charAt(0).toLowerCase()]}`,
    )
    .replace(/(?:\b[A-Z]{1,2}(?=\$\d))?\p{Sc}(?:(?<=-.) )?|\b(?:Rs\.?|USD|EUR|GBP)(?=\d)/gu, "");
}

/** The text without Markdown, LaTeX, currency signs or typographic variants. What was boxed stands between ⟦ and ⟧. */
export function withoutMarkup(written: string): string {
  let text = written;
  if (/[^ -~]/.test(text)) text = withoutUnicodeForms(text);
  if (/[\\{}]/.test(text)) text = withoutLatex(text);
  if (/[*_`<~]/.test(text)) text = withoutMarkdown(text);
  if (/[^ -#%-~]|(?:Rs\.?|USD|EUR|GBP)\d/.test(text)) text = withoutCurrency(text);
  return text.replace(/\s{2,}|[^\S ]/g, " ").trim();
}
