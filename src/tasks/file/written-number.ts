import { normaliseFraction } from "../answers/fractions.js";
import { normaliseNumber } from "../answers/numbers.js";

export type Mark = "point" | "comma";

const CURRENCY = String.raw`(?:[A-Z]{0,2}\\?\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|Rs\.?)`;
const UNIT = String.raw`(?:[\p{L}°]+[²³]?(?:[ /]\p{L}+[²³]?){0,2}|\\?%|\p{Sc})`;
const AMOUNT = new RegExp(
  String.raw`^(?<before>[-+]?) ?(?<currency>${CURRENCY})? ?(?<after>-?)(?<figure>[.,]?\d(?:[\d.,'’ /]*\d)?(?:[eE][-+]?\d{1,3})?) ?(?<unit>${UNIT})?\.?$`,
  "u",
);
/** These change the value, or make it no plain number: "5 million" is not 5, and nor is "5 May". */
const NOT_UNITS = [
  /^(hundred|thousand|[a-z]+illion|milliard|dozen|lakh|crore)(th)?(s|en)?$/,
  /^(bn|mn|mio|mil|mrd|tsd)$|[π万亿千百]/,
  /^(half|halves|(third|quarter|(four|fif|six|seven|eigh|nin|ten)th)s?)$/,
  /^(pi|squared|cubed|factorial|or|and|not|below|[ap]m|bce?)$/,
  /^((jan|febr?)(uary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|(sept?|oct|nov|dec)(e?mber|ober)?)$/,
];
/** Any other lone letter may be a variable or a scale, as in "5x" and "5k". */
const ONE_LETTER_UNITS = "gmshlLVWAJN元円";

const FIGURES: Record<Mark, RegExp> = {
  point: /^(\d*|[1-9]\d{0,2}(?:[,'’ ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?(?:e([-+]?\d+))?$/i,
  comma: /^(\d*|[1-9]\d{0,2}(?:[.'’ ]\d{3})+)(?:,(\d+))?(?:e([-+]?\d+))?$/i,
};

/** A number with its sign, currency and unit taken off. */
export interface Amount {
  negative: boolean;
  figure: string;
}

export function amountIn(text: string): Amount | undefined {
  const unmarked = text
    .replace(/^\$(.+)\$$/, "$1")
    .replace(/^\\boxed\{(.+)\}$/, "$1")
    .replace(/^(-?)\\[dt]?frac\{(\d+)\}\{(\d+)\}$/, "$1$2/$3")
    .replace(/[！-～]/g, (fullWidth) => fullWidth.normalize("NFKC"))
    .replace(/[−–]/, "-")
    .replace(/\s+/g, " ");
  const { before, currency, after, figure, unit = "" } = unmarked.match(AMOUNT)?.groups ?? {};
  if (!figure || (before && after)) return undefined;
  const words = unit.toLowerCase().split(" ");
  if (NOT_UNITS.some((pattern) => words.some((word) => pattern.test(word)))) return undefined;
  if (/^\p{L}[²³]?( |$)/u.test(unit) && (currency || !ONE_LETTER_UNITS.includes(unit.charAt(0)))) return undefined;
  return { negative: before === "-" || after === "-", figure };
}

function fractionValue({ negative, figure }: Amount): string | undefined {
  const [, whole = "0", top, bottom] = figure.match(/^(?:(\d+) )?(\d+) ?\/ ?(0*[1-9]\d*)$/) ?? [];
  if (!top || !bottom || (whole !== "0" && BigInt(top) >= BigInt(bottom))) return undefined;
  return normaliseFraction((BigInt(whole) * BigInt(bottom) + BigInt(top)) * (negative ? -1n : 1n), BigInt(bottom));
}

/** Arithmetic on doubles leaves 0.30000000000000004 for 0.3, which no model would match. */
function withoutBinaryNoise(value: string): string {
  const significant = (number: string) => number.replace(/\D/g, "").replace(/^0+/, "").length;
  if (!value.includes(".") || significant(value) < 16 || String(Number(value)) !== value) return value;
  const rounded = String(Number(Number(value).toPrecision(15)));
  return significant(rounded) <= 12 ? rounded : value;
}

/** The normalised value, if the figure is well formed with this decimal mark. */
export function amountValue(amount: Amount, mark: Mark): string | undefined {
  const [, grouped, decimals = "", exponent] = amount.figure.match(FIGURES[mark]) ?? [];
  if (grouped === undefined) return fractionValue(amount);
  const [sign, whole] = [amount.negative ? "-" : "", grouped.replace(/\D/g, "")];
  if (!exponent) return withoutBinaryNoise(normaliseNumber(`${sign}0${whole}.${decimals}`));
  if (whole !== grouped) return undefined;
  const shift = BigInt(Number(exponent) - decimals.length);
  const digits = BigInt(sign + whole + decimals);
  return shift < 0n ? normaliseFraction(digits, 10n ** -shift) : String(digits * 10n ** shift);
}

/** A spreadsheet's 1.23457E+17 is rounded for show, and a double's 1.2345678901234568e+17 for want of bits. */
export function hasLostDigits({ figure }: Amount): boolean {
  const [, decimals = "", style, exponent] = figure.match(/(?:[.,](\d+))?(E\+|e\+?|E)(\d+)$/) ?? [];
  return Number(exponent) >= 15 || (style === "E+" && Number(exponent) > decimals.length);
}
