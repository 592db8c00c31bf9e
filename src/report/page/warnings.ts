import type { CellReport } from "../../analysis/cell-report.js";
import type { Warning } from "../../analysis/verdicts/warnings.js";
import { countOf } from "../sentences.js";
import { count } from "./pieces.js";

type Place = "effects" | "changes";

/** The figures that a warning bears on, where that is not only the effects on accuracy. */
const PLACES: Partial<Record<Warning["code"], Place[]>> = {
  "verdicts-disagree": [],
  shard: [],
  noisy: ["changes"],
  "noise-unmeasured": ["changes"],
  "no-op-arm": ["effects", "changes"],
  unparsed: ["effects", "changes"],
  truncated: ["effects", "changes"],
};

export const warningsAt = (place: Place, { warnings }: CellReport): string[] =>
  warnings.filter(({ code }) => (PLACES[code] ?? ["effects"]).includes(place)).map(({ message }) => message);

/** What is missing from all of these cells' figures. */
export function gaps(cells: CellReport[]): string[] {
  const total = (kind: "pending" | "failed") => cells.reduce((sum, cell) => sum + countOf(cell, kind), 0);
  return [
    ...(total("pending") > 0
      ? [`Unfinished: ${count(total("pending"))} trials have not run, so the results may change.`]
      : []),
    ...(total("failed") > 0 ? [`${count(total("failed"))} trials failed, and are not scored.`] : []),
  ];
}

/** Replies with no answer lower an accuracy, so they belong beside it. */
export const unanswered = ({ arms }: CellReport, names: string[]): string[] =>
  names.flatMap((name) => {
    const { unparsed = 0, truncated = 0, n = 0 } = arms[name] ?? {};
    const missing = unparsed + truncated;
    return missing > 0 ? [`In ${name}, ${missing} of ${n} replies have no answer, and count as not correct.`] : [];
  });
