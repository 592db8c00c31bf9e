// What a comparison found, as a question and its answer.

import type { Comparison } from "../../analysis/compare/compare.js";
import type { Difference } from "../../analysis/compare/differences.js";
import type { Lineup, Series, Varied } from "../../analysis/compare/series.js";
import { CAUSES } from "../../analysis/effects/size.js";
import { roughPercent } from "../../analysis/figures.js";
import { builtInArm } from "../../design/arms.js";
import { caveatsFrom, type Section } from "../document.js";
import { confoundText } from "./comparison-caveats.js";
import { listed } from "./names.js";

export const figureName = ({ arm, measure, size }: Difference) =>
  size
    ? `dependence on the ${size}${builtInArm(arm)?.size ? "" : ` (${arm})`}`
    : { accuracy: "accuracy", ate: `effect of ${arm} on accuracy`, changed: `answers changed by ${arm}` }[measure];

/** Only the steps of one run say anything about training. */
export function questionOf({ runs }: Lineup, by: Varied, what = "what the answer depends on"): string {
  if (runs.length > 1) return `Do the models differ in ${what}?`;
  return `${by === "shots" ? "Do demonstrations" : "Does training"} change ${what}?`;
}

function changeLine({ kind, from, to, cells, differences }: Series["summary"][number], alpha: number): string {
  const moved = (one: Difference) => {
    const [first, last] = one.values.map((value) => roughPercent(value));
    // A line through all the points can rise while the last is below the first.
    return kind === "trend"
      ? `${figureName(one)} trends ${one.difference > 0 ? "up" : "down"} (${first} to ${last})`
      : `${figureName(one)} ${one.difference > 0 ? "rose" : "fell"} from ${first} to ${last}`;
  };
  const found = differences.filter(({ correctedP }) => correctedP < alpha).map(moved);
  const span = kind === "trend" ? `Over all ${cells}, from ${from} to ${to}` : `From ${from} to ${to}`;
  if (differences.length === 0) return `${span}, no items can be paired.`;
  return `${span}, ${found.length > 0 ? listed(found) : `no ${kind} was shown`}.`;
}

function answerOf({ summary }: Series, alpha: number, isConfounded: boolean): string {
  const sizes = summary.flatMap(({ differences }) => differences.filter(({ size }) => size));
  const [tested, found] = [sizes, sizes.filter(({ correctedP }) => correctedP < alpha)].map((some) =>
    listed(CAUSES.flatMap((cause) => (some.some(({ size }) => size === cause) ? `on the ${cause}` : []))),
  );
  if (!tested) return "This cannot be told, since no dependence was measured on the same items for both sides.";
  if (!found) return `No difference was shown in the dependence ${tested}, which does not rule one out.`;
  return isConfounded
    ? `The dependence ${found} differs, but so do other settings, which may be the cause.`
    : `Yes. The dependence ${found} differs.`;
}

function titleOf(lineup: Lineup, by: Varied): string {
  const [{ model = "", shots = 0 } = {}] = lineup.cells;
  return `${questionOf(lineup, by)} (${by === "shots" ? `${model} on ${lineup.task}` : `${lineup.task}, ${shots}-shot`})`;
}

/** While a training is watched. */
export const untestedSection = (lineup: Lineup, by: Varied): Section => ({
  title: titleOf(lineup, by),
  finding: {
    headline: "This is not tested while checkpoints are still arriving.",
    evidence: [],
    verdicts: ["docot compare tests those that are done."],
  },
  caveats: [],
  notes: [],
  tables: [],
});

/** It has no tables yet. */
export function changesSection(series: Series, by: Varied, { alpha, summaryTests }: Comparison): Section {
  const confounds = series.confounds.filter(({ code }) => code !== "not-recorded");
  return {
    title: titleOf(series, by),
    finding: {
      headline: answerOf(series, alpha, confounds.length > 0),
      evidence: series.summary.map((step) => changeLine(step, alpha)),
      verdicts: [
        `Tested on the items that all sides have, at p < ${alpha} after correcting for ${summaryTests} tests.`,
      ],
    },
    caveats: caveatsFrom(confounds.map(confoundText)),
    notes: [],
    tables: [],
  };
}
