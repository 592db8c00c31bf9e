import { lineupOf } from "../../analysis/compare/series.js";
import type { StrictRule } from "../../analysis/options.js";
import { warningsOn } from "../documents/sentences.js";
import { markup, plainText } from "../plots/markup.js";
import { type Series, seriesOf } from "../plots/series.js";
import { sizeFigures } from "../plots/size-figures.js";
import { accuracyTrend, effectsTrend } from "../plots/trend.js";
import type { AnalysedRun } from "./analysed-run.js";
import { messagesOf, plot, warningList } from "./pieces.js";

function seriesFigure({ by, name, steps }: Series, rule: StrictRule) {
  const lineup = lineupOf(steps, [steps], by);
  const confounds = lineup.confounds.map(({ message }) => message);
  const sizes = sizeFigures(name, lineup, by, rule).map(({ svg, ...words }) => plot(svg, words));
  const ofSteps = steps.flatMap(({ label, report }) => {
    const messages = messagesOf(warningsOn("effects", report));
    return messages.length > 0 ? [markup`<b>${label}</b>: ${messages.join(" ")}`] : [];
  });
  const words = (title: string) => ({ title, about: name, notes: [...confounds, ...ofSteps.map(plainText)] });
  return markup`<figure data-figure="${by === "shots" ? "shots" : "stages"}">
    <figcaption>
      <h3>${by === "shots" ? "Do demonstrations change the effects?" : "Does training change the effects?"}</h3>
      <p>${name}. Each point rests on its own items; <code>docot compare</code> tests the differences on shared ones.</p>
    </figcaption>
    <div class="beside even">${sizes}</div>
    <div class="beside even">${plot(effectsTrend(steps), words("Effects on accuracy"))}${plot(accuracyTrend(steps), words("Accuracy"))}</div>
    ${warningList([...confounds, ...ofSteps])}
  </figure>`;
}

/** Gives nothing if no model was run at several stages or numbers of shots. */
export function comparisonsSection(run: AnalysedRun) {
  const figures = seriesOf(run).map((series) => seriesFigure(series, run.rule));
  return figures.length > 0 && markup`<section id="comparisons"><h2>Comparisons</h2>${figures}</section>`;
}
