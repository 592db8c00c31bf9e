import { readFileSync } from "node:fs";
import type { Comparison } from "../../analysis/compare/compare.js";
import { DOCOT_VERSION, packageFile } from "../../base/installation.js";
import { inOneLines, oneLine } from "../../base/terminal-safe.js";
import { safeSection } from "../document.js";
import { comparisonDocument, type Detail } from "../documents/comparison.js";
import { Markup, markup } from "../plots/markup.js";
import { sizeFigures } from "../plots/size-figures.js";
import { answerHtml, figuresHtml, tablesHtml } from "./comparisons.js";
import { experimentHtml } from "./pieces.js";

/** One file, with no script, that loads nothing else. */
export function comparisonHtml(comparison: Comparison, detail?: Detail): string {
  const document = comparisonDocument(comparison, detail);
  const sections = document.sections.map(({ drawn, ...unsafe }) => {
    const section = safeSection(unsafe);
    const figures = drawn ? sizeFigures(drawn.lineup, drawn.by, comparison) : [];
    const safeFigures = figures.map(({ svg, ...words }) => ({ ...inOneLines(words), svg }));
    return markup`<section><h2>${section.title}</h2>${answerHtml(section)}${tablesHtml(section)}
      ${figuresHtml(safeFigures, ({ svg }) => markup`<div class="plot">${new Markup(svg)}</div>`)}</section>`;
  });
  return markup`<!doctype html>
    <html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>docot: ${oneLine(comparison.title ?? comparison.tables[0]?.title ?? "")}</title><link rel="icon" href="data:,">
    <style>${new Markup(readFileSync(packageFile("dist/report/page/style.css"), "utf8"))}</style></head>
    <body><main><header>${experimentHtml(inOneLines(document.experiment ?? {}))}<h1>${document.title}</h1></header>${sections}
    <footer>Made by docot ${DOCOT_VERSION}, with the method of Bao et al. (2024), arXiv 2402.16048.</footer></main></body></html>
    `.text;
}
