import { normaliseFraction } from "../fractions.js";
import { withoutMarkup } from "../markup.js";
import { quantitiesIn } from "../numbers.js";

const DECIMAL = String.raw`(?:\d+(?:\.\d+)?|\.\d+)`;
const POWER_OF_TEN = String.raw`e[-+]?\d{1,3}| ?\\(?:times|cdot) ?10\^(?:\d|\{-?\d{1,3}\})`;
const NUMERAL = new RegExp(
  String.raw`^(?:${DECIMAL}(?:${POWER_OF_TEN})?|(?:\d+ ?)?\\frac\{\d+\} ?\{\d+\}|(?:\d+ )?\d+ ?/ ?\d+)$`,
);
const POWER = /^(\d{1,9})\^(?:(\d)|\{(-?)(\d{1,3})\})$/;
const REPEATING = /^(\d*)\.(\d{0,99})\\(?:overline|bar)\{(\d{1,99})\}$/;

function sizeOf(latex: string): string | undefined {
  const [, base, digit, minus, digits] = latex.match(POWER) ?? [];
  if (base && Number(base) > 0) {
    const power = BigInt(base) ** BigInt(digit ?? digits ?? 1);
    return minus ? normaliseFraction(1n, power) : String(power);
  }
  const [, whole, fixed = "", period] = latex.match(REPEATING) ?? [];
  if (period) {
    const nines = BigInt("9".repeat(period.length) + "0".repeat(fixed.length));
    return normaliseFraction(BigInt(whole + fixed + period) - BigInt(`0${whole}${fixed}`), nines);
  }
  if (!NUMERAL.test(latex)) return undefined;
  const text = withoutMarkup(latex);
  const [quantity] = quantitiesIn(text);
  return (quantity?.end === text.length && quantity.value) || undefined;
}

/** The normalised number, if a tidy expression is just one: a decimal, a fraction or a power. */
export function rationalIn(latex: string): string | undefined {
  const [, sign, unsigned = ""] = latex.replace(/^\\frac\{-/, "-\\frac{").match(/^([-+]?) ?(.*)$/s) ?? [];
  const size = sizeOf(unsigned);
  return size && sign === "-" && size !== "0" ? `-${size}` : size;
}
