import { max, median, min } from "simple-statistics";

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
export function percentile(values: number[], share: number): number | null {
  const sorted = values.toSorted((a, b) => a - b);
  const rank = share * (sorted.length - 1);
  const [below, above] = [sorted[Math.floor(rank)], sorted[Math.ceil(rank)]];
  return below === undefined || above === undefined ? null : below + (above - below) * (rank % 1);
}
