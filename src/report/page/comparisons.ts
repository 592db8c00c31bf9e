import { joined } from "../../analysis/sentence.js";
import { ownCaveats, type Section, type Table } from "../document.js";
import { untestedSection } from "../documents/changes.js";
import { comparisonDocument } from "../documents/comparison.js";
import { seriesFigures } from "../plots/figures.js";
import { type Content, markup } from "../plots/markup.js";
import type { Captioned } from "../plots/standalone.js";
import type { AnalysedRun } from "./analysed-run.js";
import { tableButtons } from "./downloads.js";
import { bareTable, caveatsHtml, panel, plot, sentenceList, valueHtml, warningList } from "./pieces.js";

/** The question's answer, and what may spoil it. */
export const answerHtml = ({ finding, caveats }: Section) => [
  finding &&
    markup`<p class="finding">${finding.headline}</p>${sentenceList(finding.evidence)}<p class="about">${finding.verdicts.join(" ")}</p>`,
  warningList(caveatsHtml(caveats, "")),
];

export const tablesHtml = (section: Section, buttons?: (table: Table) => Content) =>
  section.tables.map((table) =>
    panel({
      kind: table.kind,
      title: table.title,
      caption: valueHtml(joined(table.caption)),
      plots: [],
      beside: [bareTable(table), table.groups.length > 0 && buttons?.(table)],
      warnings: caveatsHtml(ownCaveats(table, section), ""),
    }),
  );

/** Each with the words that its file has. A caveat that they all have is given once. */
export function figuresHtml(figures: Captioned[], draw: (figure: Captioned) => Content) {
  const shared = (figures[0]?.caveats ?? []).filter((one) => figures.every(({ caveats }) => caveats.includes(one)));
  const drawn = figures.map(
    (figure) => markup`<figure data-figure="${figure.kind}">
      <figcaption><h3>${figure.title}</h3><p>${figure.subject}: ${figure.items}. ${figure.reading}</p></figcaption>
      ${draw(figure)}${warningList(figure.caveats.filter((one) => !shared.includes(one)))}</figure>`,
  );
  return markup`${warningList(shared)}<div class="beside even">${drawn}</div>`;
}

/** Gives nothing if no task was run with two models or numbers of shots. The sizes are in the overview. */
export function comparisonsSection(run: AnalysedRun) {
  const tested = run.comparison ? comparisonDocument(run.comparison).sections : [];
  const lineups = run.lineups.flatMap(({ by, series }) => series.map((lineup) => ({ by, lineup })));
  const parts = lineups
    .filter(({ lineup }) => lineup.cells.length > 1)
    .map(({ by, lineup }) => {
      const section = tested.find(({ drawn }) => drawn?.lineup === lineup) ?? untestedSection(lineup, by);
      const tests = { ...section, tables: section.tables.filter(({ kind }) => kind !== "sizes") };
      return markup`<section><h2>${section.title}</h2>${answerHtml(section)}
        ${tablesHtml(tests, (table) => tableButtons(table, lineup.cells))}${figuresHtml(seriesFigures(lineup, by, run), plot)}</section>`;
    });
  return parts.length > 0 && markup`<div id="comparisons">${parts}</div>`;
}
