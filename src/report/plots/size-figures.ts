import type { Lineup, Varied } from "../../analysis/compare/series.js";
import { causesIn } from "../../analysis/effects/size.js";
import { percent } from "../../analysis/figures.js";
import type { StrictRule } from "../../analysis/options.js";
import { builtInArm, type Cause, treatmentOf } from "../../design/arms.js";
import { type Experiment, experimentOf } from "../document.js";
import { questionOf } from "../documents/changes.js";
import { dependenceMeaning } from "../documents/comparison-caveats.js";
import { runsIn } from "./along.js";
import { holdsFor, itemsText, limitsOfLineup, lineupSubject } from "./captions.js";
import { sizeMap } from "./size-map.js";
import { type Captioned, captioned } from "./standalone.js";
import { sizesPlot } from "./trend.js";

/** Where a size is missing, or does not come from its usual treatment. */
function otherTreatments({ cells }: Lineup, cause: Cause): string[] {
  const arms = [...new Set(cells.map(({ sizes }) => sizes[cause]?.arm))];
  return arms.flatMap((arm) => {
    if (arm !== undefined && builtInArm(arm)?.size === cause) return [];
    const how = arm === undefined ? "not measured" : `measured by ${treatmentOf(arm)}`;
    const some = cells.filter(({ sizes }) => sizes[cause]?.arm === arm);
    return holdsFor(`Dependence on the ${cause} was ${how}`, some, cells);
  });
}

/** The two figures of a comparison. One with nothing to draw is left out. */
export function sizeFigures(lineup: Lineup, by: Varied, results: StrictRule & Experiment): Captioned[] {
  if (lineup.cells.length < 2) return [];
  const { margin, alpha } = results;
  const hasPath = runsIn(lineup).some(
    (run) => run.filter(({ sizes }) => sizes.reasoning && sizes.instruction).length > 1,
  );
  const path = hasPath ? [by === "shots" ? "A path leads to more shots." : "A path follows the training."] : [];
  const words = (causes: Cause[], ...more: string[]) => ({
    reading: [
      dependenceMeaning(causes),
      `It is shown to be present where its whole ${percent(1 - alpha)} interval is past the dashed margin of ${percent(margin)}.`,
      ...more,
    ].join(" "),
    caveats: [...causes.flatMap((cause) => otherTreatments(lineup, cause)), ...limitsOfLineup(lineup, "changes")],
  });
  const figures = [
    {
      kind: "sizes",
      title: questionOf(lineup, by),
      svg: sizesPlot(lineup, by, margin),
      ...words(causesIn(lineup.cells)),
    },
    {
      kind: "map",
      title: "Where does each stand among the four structures?",
      svg: sizeMap(lineup, margin),
      ...words(["reasoning", "instruction"], "Named points have their intervals.", ...path),
    },
  ];
  return captioned(figures, {
    subject: lineupSubject(lineup, by),
    items: itemsText(lineup.cells),
    experiment: experimentOf(results),
  });
}
