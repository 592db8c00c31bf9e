import { normaliseFraction } from "../answers/fractions.js";
import { rationalIn } from "../answers/maths/rational.js";
import { tidyExpression } from "../answers/maths/tidy.js";
import { normaliseNumber, SCALES } from "../answers/numbers.js";
import { isUnit } from "../answers/units.js";

export type Mark = "point" | "comma";

const CURRENCY = String.raw`(?:[A-Z]{0,2}\\?\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|Rs\.?)`;
const UNIT = String.raw`(?:[\p{L}°]+[²³]?(?:[ /]\p{L}+[²³]?){0,2}|\\?%|\p{Sc})`;
const AMOUNT = new RegExp(
  String.raw`^(?<before>[-+]?) ?(?<currency>${CURRENCY})? ?(?<after>-?)(?<figure>[.,]?\d(?:[\d.,'’ /]*\d)?(?:[eE][-+]?\d{1,3})?) ?(?<unit>${UNIT})?\.?$`,
  "u",
);
/** As the reader of replies takes them: a letter is a scale only after a currency sign. */
const SCALED = /^(?:(?<word>thousand|million|billion|trillion)(?: (?<rest>.+))?|(?<letters>[kKMB]|MM|bn|mn))$/;
const ZEROS: Record<string, number> = { k: 3, m: 6, b: 9 };

/** Accountants put a loss in brackets. A bare "(7)" may as well be a label. */
const IN_THE_RED = /^(\p{Sc}?) ?\((?=.*[\p{Sc}.]|(?<=\p{Sc} ?\())(\p{Sc}? ?[\d.,]+(?: ?\p{Sc})?)\)$/u;

const FIGURES: Record<Mark, RegExp> = {
  point: /^(\d*|[1-9]\d{0,2}(?:[,'’ ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?(?:e([-+]?\d+))?$/i,
  comma: /^(\d*|[1-9]\d{0,2}(?:[.'’ ]\d{3})+)(?:,(\d+))?(?:e([-+]?\d+))?$/i,
};

/** A number with its sign, currency and unit taken off. */
export interface Amount {
  negative: boolean;
  figure: string;
  /** 6 for "5 million". */
  zeros?: number;
  percentage: boolean;
}

/** LaTeX is read as it is in a reply: `\frac12`, `90^\circ`, `\boxed{1{,}200}`. */
function withoutLatex(text: string): string {
  if (!/\\|^\$.+\$$/.test(text)) return text;
  const latex = tidyExpression(text);
  const size = latex.replace(/\\%$/, "");
  // A decimal stays as written, since the file decides what its mark means.
  return /^[-\d.,]+$/.test(size) ? latex : (rationalIn(size)?.concat(latex.slice(size.length)) ?? text);
}

export function amountIn(text: string): Amount | undefined {
  const unmarked = withoutLatex(text)
    .replace(/[！-～]/g, (fullWidth) => fullWidth.normalize("NFKC"))
    .replace(/[−–]/, "-")
    .replace(/\s+/g, " ")
    .replace(/(?<=\d) ?\((\p{L}[^()]*)\)$/u, " $1")
    .replace(IN_THE_RED, "-$1$2");
  const { before, currency, after, figure, unit = "" } = unmarked.match(AMOUNT)?.groups ?? {};
  if (!figure || (before && after)) return undefined;
  const { word, rest = "", letters } = unit.match(SCALED)?.groups ?? {};
  const zeros = word ? SCALES[word] : currency && letters ? ZEROS[letters.charAt(0).toLowerCase()] : undefined;
  const remaining = (zeros ? rest : unit).replace("\\", "");
  if (remaining && (!isUnit(remaining) || (currency && /^(?:\p{L}|mm)$/iu.test(remaining)))) return undefined;
  return { negative: before === "-" || after === "-", figure, zeros, percentage: /^(?:%|percent)$/.test(remaining) };
}

function fractionValue({ negative, figure }: Amount): string | undefined {
  const [, whole = "0", top, bottom] = figure.match(/^(?:(\d+) )?(\d+) ?\/ ?(0*[1-9]\d*)$/) ?? [];
  if (!top || !bottom || (whole !== "0" && BigInt(top) >= BigInt(bottom))) return undefined;
  return normaliseFraction((BigInt(whole) * BigInt(bottom) + BigInt(top)) * (negative ? -1n : 1n), BigInt(bottom));
}

/** Binary arithmetic leaves 0.30000000000000004 or, in 32 bits, 0.30000001192092896 for 0.3. No model would match it. */
function withoutBinaryNoise(value: string): string {
  const significant = (number: string) => number.replace(/\D/g, "").replace(/^0+/, "").length;
  const [number, digits] = [Number(value), significant(value)];
  if (!value.includes(".") || digits < 15 || digits > 17 || number.toPrecision(digits) !== value) return value;
  const short = Number(number.toPrecision(6));
  if (Math.fround(short) === number) return String(short);
  const rounded = String(Number(number.toPrecision(15)));
  return significant(rounded) <= 12 ? rounded : value;
}

/** The normalised value, if the figure is well formed with this decimal mark. */
export function amountValue(amount: Amount, mark: Mark): string | undefined {
  const [, grouped, decimals = "", exponent] = amount.figure.match(FIGURES[mark]) ?? [];
  if (grouped === undefined) return amount.zeros ? undefined : fractionValue(amount);
  const [sign, whole] = [amount.negative ? "-" : "", grouped.replace(/\D/g, "")];
  if (!exponent && !amount.zeros) return withoutBinaryNoise(normaliseNumber(`${sign}0${whole}.${decimals}`));
  if (exponent && whole !== grouped) return undefined;
  const shift = BigInt(Number(exponent ?? 0) + (amount.zeros ?? 0) - decimals.length);
  const digits = BigInt(sign + whole + decimals);
  return shift < 0n ? normaliseFraction(digits, 10n ** -shift) : String(digits * 10n ** shift);
}

/** A spreadsheet's 1.23457E+17 is rounded for show, and a double's 1.2345678901234568e+17 for want of bits. */
export function hasLostDigits({ figure }: Amount): boolean {
  const [, decimals = "", style, exponent] = figure.match(/(?:[.,](\d+))?(E\+|e\+?|E)(\d+)$/) ?? [];
  return Number(exponent) >= 15 || (style === "E+" && Number(exponent) > decimals.length);
}

/** Whether it is a number, with either decimal mark and perhaps a currency or unit. */
export function isNumber(text: string): boolean {
  const amount = amountIn(text);
  return Boolean(amount && (amountValue(amount, "point") || amountValue(amount, "comma")));
}

/** The number that a text gives, if it is one. */
export function numberIn(text: string, mark: Mark = "point"): string | undefined {
  const amount = amountIn(text);
  return amount && amountValue(amount, mark);
}
