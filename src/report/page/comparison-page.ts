import { readFileSync } from "node:fs";
import type { Comparison } from "../../analysis/compare/compare.js";
import { joined } from "../../analysis/sentence.js";
import { DOCOT_VERSION, packageFile } from "../../base/installation.js";
import { oneLine } from "../../base/terminal-safe.js";
import { caveatText, safeSection, type Table } from "../document.js";
import { comparisonDocument, type Detail } from "../documents/comparison.js";
import { Markup, markup } from "../plots/markup.js";
import { sizeFigures } from "../plots/size-figures.js";
import { bareTable, warningList } from "./pieces.js";

const tableHtml = (table: Table) =>
  markup`${bareTable(table)}<p>${joined(table.caption).text}</p>${warningList(table.caveats.map(caveatText))}`;

/** One file, with no script, that loads nothing else. */
export function comparisonHtml(comparison: Comparison, detail?: Detail): string {
  const sections = comparisonDocument(comparison, detail).sections.map(({ drawn, ...section }) => {
    const { title, tables } = safeSection(section);
    const figures = (drawn ? sizeFigures(drawn.lineup, drawn.by, comparison) : []).map(
      ({ kind, title, svg, reading }) =>
        markup`<figure data-figure="${kind}"><figcaption><h3>${title}</h3><p>${reading}</p></figcaption><div class="plot">${new Markup(svg)}</div></figure>`,
    );
    return markup`<section><h2>${title}</h2>${tables.map(tableHtml)}<div class="beside even">${figures}</div></section>`;
  });
  return markup`<!doctype html>
    <html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>docot: ${oneLine(comparison.tables[0]?.title ?? "")}</title><link rel="icon" href="data:,">
    <style>${new Markup(readFileSync(packageFile("dist/report/page/style.css"), "utf8"))}</style></head>
    <body><main><header><h1>What does the answer depend on?</h1></header>${sections}
    <footer>Made by docot ${DOCOT_VERSION}, with the method of Bao et al. (2024), arXiv 2402.16048.</footer></main></body></html>
    `.text;
}
