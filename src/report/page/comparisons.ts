import { lineupOf } from "../../analysis/compare/series.js";
import { warningsOn } from "../documents/sentences.js";
import { seriesFigures } from "../plots/figures.js";
import { markup } from "../plots/markup.js";
import { type Series, seriesOf } from "../plots/series.js";
import type { AnalysedRun } from "./analysed-run.js";
import { messagesOf, plot, warningList } from "./pieces.js";

function seriesFigure(series: Series, run: AnalysedRun) {
  const { by, name, steps } = series;
  const lineup = lineupOf(steps, [steps], by);
  const confounds = lineup.confounds.map(({ message }) => message);
  const ofSteps = steps.flatMap(({ label, report }) => {
    const messages = messagesOf(warningsOn("effects", report));
    return messages.length > 0 ? [markup`<b>${label}</b>: ${messages.join(" ")}`] : [];
  });
  return markup`<figure data-figure="${by === "shots" ? "shots" : "stages"}">
    <figcaption>
      <h3>${by === "shots" ? "Do demonstrations change the effects?" : "Does training change the effects?"}</h3>
      <p>${name}. Each point rests on its own items; <code>docot compare</code> tests the differences on shared ones.</p>
    </figcaption>
    <div class="beside even">${seriesFigures(series, run).map(plot)}</div>
    ${warningList([...confounds, ...ofSteps])}
  </figure>`;
}

/** Gives nothing if no model was run at several stages or numbers of shots. */
export function comparisonsSection(run: AnalysedRun) {
  const figures = seriesOf(run).map((series) => seriesFigure(series, run));
  return figures.length > 0 && markup`<section id="comparisons"><h2>Comparisons</h2>${figures}</section>`;
}
