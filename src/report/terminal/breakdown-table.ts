import type { Breakdown } from "../../analysis/cell-report.js";
import type { Size } from "../../analysis/effects/size.js";
import { rangeBeside, share } from "../../analysis/figures.js";
import type { StrictRule } from "../../analysis/options.js";
import { EDGES } from "../../analysis/verdicts/verdict.js";
import { COT } from "../../design/arms.js";
import { signed, tableLines, wrap } from "../format.js";

const LONGEST_NAME = 40;

export const groupName = (value: string | null) => value ?? "(none)";
const shortened = (name: string) => (name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name);

/** The first row is the head. */
export function breakdownRows({ column, groups }: Breakdown, { margin }: StrictRule) {
  const sizeText = (size?: Size) =>
    size
      ? `${signed(size.effect)}${size.interval[0] > margin ? "*" : " "} ${rangeBeside(size.interval, margin)}`
      : "n/a";
  const rows = groups.map(({ value, items, arms, sizes, verdicts }) => [
    shortened(groupName(value)),
    verdicts.strict.structure,
    String(items),
    share(arms[COT.name]?.accuracy ?? null),
    ...EDGES.map((edge) => sizeText(sizes[edge])),
  ]);
  return {
    rows: [
      [`By ${shortened(column)}`, "structure", "items", "accuracy", ...EDGES.map((edge) => `dependence on ${edge}`)],
      ...rows,
    ],
    legend: `Accuracy is that of ${COT.name}. Dependence is the largest share of answers that a treatment changes, less noise; * marks an interval above the margin of ${margin}. Each group is tested by itself, with no correction for their number. A small group is often inconclusive, and two groups with different verdicts need not differ.`,
  };
}

export function breakdownTable(breakdown: Breakdown, rule: StrictRule): string[] {
  const { rows, legend } = breakdownRows(breakdown, rule);
  return [...tableLines(rows, 2), "", wrap(legend)];
}
