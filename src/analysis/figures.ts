const MOST_DECIMALS = 9;
/** Closer than this to a landmark is the landmark, but for floating point. */
const SAME = 1e-10;

const side = (value: number, landmark: number) => (Math.abs(value - landmark) < SAME ? 0 : Math.sign(value - landmark));

/** Takes more decimals where rounding would move a value onto a landmark or past it: 2499 of 2500 is not 1.000. */
function rounded(value: number, decimals: number, landmarks: number[]): string {
  const text = value.toFixed(decimals);
  const honest = landmarks.every((landmark) => side(Number(text), landmark) === side(value, landmark));
  return honest || decimals >= MOST_DECIMALS ? text : rounded(value, decimals + 1, landmarks);
}

function withSign(value: number, landmarks: number[]): string {
  const text = rounded(value, 3, landmarks).replace("-", "");
  return `${side(value, 0) < 0 ? "-" : "+"}${text}`;
}

export const share = (value: number | null) => (value === null ? "n/a" : rounded(value, 3, [0, 1]));
export const signed = (value: number) => withSign(value, [-1, 0, 1]);
/** Each end stays on its own side of the value that the interval is read against. */
export const rangeBeside = (interval: [number, number], margin: number) =>
  `[${interval.map((end) => withSign(end, [margin])).join(", ")}]`;
export const range = (interval: [number, number]) => rangeBeside(interval, 0);
export const percent = (value: number) => `${Number(rounded(100 * value, 3, [0, 100]))}%`;

/** A whole percentage, unless that would pass for 0%, 100% or the margin. */
export const roughPercent = (value: number, margin = 0) =>
  `${Number(rounded(100 * value, 0, [0, 100, 100 * margin]))}%`;

/** An upper end may round up to 100%, which only widens the interval. */
export const roughRange = ([low, high]: [number, number], margin: number) =>
  `${roughPercent(low, margin)} to ${Number(rounded(100 * high, 0, [0, 100 * margin]))}%`;

/** As in "10% (0% to 23%)". */
export const roughSize = ({ effect, interval }: { effect: number; interval: [number, number] }, margin: number) =>
  `${roughPercent(effect, margin)} (${roughRange(interval, margin)})`;

/** Stays on its own side of the level that it is tested at. */
export function pValueBeside(p: number, alpha: number): string {
  if (Number.isNaN(p)) return "n/a";
  if (p >= 0.001) return rounded(p, p < 0.1 ? 4 : 3, [alpha]);
  if (p === 0) return "<1e-300";
  const digits = [1, 2, 3, 4, 5].find((count) => Number(p.toExponential(count)) < alpha === p < alpha);
  return p.toExponential(digits);
}
