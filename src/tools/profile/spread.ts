import { max, median, min, quantile } from "simple-statistics";

/** A figure over the runs of one setting. */
export interface Spread {
  median: number;
  min: number;
  max: number;
  n: number;
}

/** Null unless every run knows the figure. */
export function spreadOf(values: (number | null)[]): Spread | null {
  const known = values.filter((value) => value !== null);
  if (known.length === 0 || known.length < values.length) return null;
  return { median: median(known), min: min(known), max: max(known), n: known.length };
}

/** Interpolates between ranks, as NumPy and so vLLM do. */
export const percentile = (values: number[], share: number) => (values.length > 0 ? quantile(values, share) : null);
