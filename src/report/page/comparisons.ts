import { lineupOf } from "../../analysis/compare/series.js";
import type { StrictRule } from "../../analysis/options.js";
import { sizeFigures } from "../comparison/figures.js";
import { Markup, markup } from "../plots/markup.js";
import { type Series, seriesOf } from "../plots/series.js";
import { structuresPlot } from "../plots/structures.js";
import { accuracyTrend, effectsTrend } from "../plots/trend.js";
import type { AnalysedRun } from "./analysed-run.js";
import { plot, scrolling, warningList } from "./pieces.js";
import { gaps, warningsAt } from "./warnings.js";

function seriesFigure({ by, name, steps }: Series, rule: StrictRule) {
  const lineup = lineupOf(steps, [steps], by);
  const confounds = lineup.confounds.map(({ message }) => message);
  const sizes = sizeFigures(name, lineup, by, rule).map(({ svg }) => plot(svg));
  const ofSteps = steps.flatMap(({ label, report }) => {
    const messages = [...gaps([report]), ...warningsAt("effects", report)];
    return messages.length > 0 ? [markup`<b>${label}</b>: ${messages.join(" ")}`] : [];
  });
  return markup`<figure data-figure="${by === "shots" ? "shots" : "stages"}">
    <figcaption>
      <h3>${by === "shots" ? "Do demonstrations change the effects?" : "Does training change the effects?"}</h3>
      <p>${name}. Each point rests on its own items; <code>docot compare</code> tests the differences on shared ones.</p>
    </figcaption>
    <div class="beside even">${sizes}</div>
    <div class="beside even">${plot(effectsTrend(steps))}${plot(accuracyTrend(steps))}</div>
    ${warningList([...confounds, ...ofSteps])}
  </figure>`;
}

/** Gives nothing for a run with one model at one number of shots. */
export function comparisonsSection(run: AnalysedRun) {
  const grid = structuresPlot(run, (index) => `#cell-${index}`);
  const series = seriesOf(run);
  if (!grid && series.length === 0) return undefined;
  const structures =
    grid &&
    markup`<figure data-figure="structures">
      <figcaption><h3>Which structure does each model show?</h3>
      <p>In a causal chain, the answer depends on the reasoning alone; in a common cause, on the instruction alone.</p></figcaption>
      ${scrolling("Structures by model and task", new Markup(grid))}${warningList(gaps(run.reports))}
    </figure>`;
  return markup`<section id="comparisons"><h2>Comparisons</h2>${structures}${series.map((one) => seriesFigure(one, run.rule))}</section>`;
}
