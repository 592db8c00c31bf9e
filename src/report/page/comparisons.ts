import type { Lineup, Varied } from "../../analysis/compare/series.js";
import { lineupCaveats } from "../documents/comparison-caveats.js";
import { lineupSubject } from "../plots/captions.js";
import { seriesFigures } from "../plots/figures.js";
import { markup } from "../plots/markup.js";
import type { AnalysedRun } from "./analysed-run.js";
import { plot, warningList } from "./pieces.js";

function seriesFigure(lineup: Lineup, by: Varied, run: AnalysedRun) {
  return markup`<figure data-figure="${by === "shots" ? "shots" : "stages"}">
    <figcaption>
      <h3>${by === "shots" ? "Do demonstrations change the effects?" : "Does training change the effects?"}</h3>
      <p>${lineupSubject(lineup, by)}. Each point rests on its own items; <code>docot compare</code> tests the differences on shared ones.</p>
    </figcaption>
    <div class="beside even">${seriesFigures(lineup, by, run).map(plot)}</div>
    ${warningList(lineupCaveats(lineup))}
  </figure>`;
}

/** Gives nothing if no model was run at several stages or numbers of shots. */
export function comparisonsSection(run: AnalysedRun) {
  const figures = run.lineups.flatMap(({ by, series }) =>
    series.filter(({ runs }) => runs.some((one) => one.length > 1)).map((lineup) => seriesFigure(lineup, by, run)),
  );
  return figures.length > 0 && markup`<section id="comparisons"><h2>Comparisons</h2>${figures}</section>`;
}
