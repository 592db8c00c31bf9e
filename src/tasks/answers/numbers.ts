import { normaliseFraction } from "./fractions.js";
import { withoutMarkup } from "./markup.js";

/** A number in text without markup. Its value is null where it is no single number, as in "5x", "3:30" and "1/0". */
export interface Quantity {
  start: number;
  end: number;
  value: string | null;
}

export const SCALES: Record<string, number> = { hundred: 2, thousand: 3, million: 6, billion: 9, trillion: 12 };

/** A minus after a number is an operator. */
const SIGN = String.raw`(?<![\w)%] ?)-|(?<=[a-z]{2} )-|\bnegative |\bminus (?<!\d[^:=]{0,30})`;
const GROUPED = String.raw`\d{1,6}(?:,\d{2}){0,9}(?:,\d{3,6})+(?!\d)|\d{1,3}(?: \d{3}){1,400}(?![\d/-])`;
/** One or two digits after a comma are decimals, unless they are part of a list or a pair. */
const DECIMAL_COMMA = String.raw`(?<![([{]-?|\d, ?)\d+,\d\d?(?!\d|, ?\d|\.\d)`;
const DECIMAL = String.raw`${DECIMAL_COMMA}|(?:${GROUPED}|\d+)(?:\.\d+)?|(?<![\w.)])\.\d+`;
const EXPONENT = String.raw`e(?<e>[-+]?\d{1,3})\b| ?[x×] ?10\^(?<power>-?\d{1,3})\b`;
const SMALLER_UNIT = String.raw` (?:hours?|minutes?|feet|foot|years?|pounds?),? (?:and )?\d+ (?:minutes?|seconds?|inch(?:es)?|months?|ounces?)\b`;
const NO_SINGLE_NUMBER = String.raw`(?:[:,./]\d+){1,99}|\.?‾\d+|\^-?\d+|[xynk]\b(?! ?\d)| ?[π√]\d*|${SMALLER_UNIT}`;
const QUANTITY = new RegExp(
  // Digits after a letter or caret belong to a name or unit: cm2, m^2.
  String.raw`(?=[-\d.√]|negative|minus)(?<sign>${SIGN})?(?<![\d^_]|\^-|[a-wyz]|[a-z]x)(?<root>√)?(?:(?<whole>\d{1,99}) (?:and )?(?=\d{1,2}\/\d))?` +
    String.raw`(?<top>${DECIMAL})(?: ?\/ ?(?<bottom>-?(?:${DECIMAL})))?(?:${EXPONENT})?` +
    String.raw`(?<scale>(?: (?:${Object.keys(SCALES).join("|")})\b){1,2})?(?: dollars?,? and (?<cents>\d\d?) cents?\b)?` +
    String.raw`(?::00\b)?(?<more>${NO_SINGLE_NUMBER})?`,
  "gi",
);
/** Reducing a fraction takes quadratic time. */
const LONGEST_FRACTION = 4000;

/** One spelling for each value, so that answers of any length compare exactly, as strings. */
export function normaliseNumber(written: string): string {
  if (/^[1-9]\d*$/.test(written)) return written;
  const [whole = "", decimals = ""] = written.replace(/[^\d.]/g, "").split(".");
  const fraction = decimals.replace(/(?<!0)0+$/, "");
  const size = (whole.replace(/^0+/, "") || "0") + (fraction && `.${fraction}`);
  return /^[-−]/.test(written) && size !== "0" ? `-${size}` : size;
}

function ratio(decimal: string): [bigint, bigint] {
  const [whole = "", decimals = ""] = decimal.replace(/[, ]/g, "").split(".");
  return [BigInt(whole + decimals), 10n ** BigInt(decimals.length)];
}

function exactValue({ groups = {}, 0: written }: RegExpExecArray): string | null {
  const { sign, root, whole, e, power, scale, cents, more } = groups;
  const [top = "", bottom] = [groups.top, groups.bottom].map((part) => part?.replace(/,(?=\d\d?$)/, "."));
  if (root || more) return null;
  if (!(bottom ?? e ?? power ?? scale ?? cents)) return normaliseNumber(sign ? `-${top}` : top);
  if (written.length > LONGEST_FRACTION) return null;

  const [[a, b], [c, d]] = [ratio(top), ratio(bottom ?? "1")];
  if (c === 0n) return null;
  const scales = scale?.toLowerCase().split(" ") ?? [];
  const zeros = scales.reduce((sum, word) => sum + (SCALES[word] ?? 0), Number(e ?? power ?? 0));
  const shift = 10n ** BigInt(Math.abs(zeros));
  const numerator = (a * d + BigInt(whole ?? 0) * b * c) * (zeros > 0 ? shift : 1n);
  const denominator = b * c * (zeros < 0 ? shift : 1n);
  const hundredths = numerator * 100n + BigInt(cents ?? 0) * denominator;
  return normaliseFraction(sign ? -hundredths : hundredths, denominator * 100n);
}

export function quantitiesIn(unmarked: string): Quantity[] {
  if (!/\d/.test(unmarked)) return [];
  return [...unmarked.matchAll(QUANTITY)].map((match) => ({
    start: match.index,
    end: match.index + match[0].length,
    value: exactValue(match),
  }));
}

/** The normalised numbers of any text. */
export function numbersIn(text: string): string[] {
  return text.split("\n").flatMap((line) => quantitiesIn(withoutMarkup(line)).flatMap(({ value }) => value ?? []));
}
