// Each format of a report, a summary and a comparison: one document, and one writer.

import type { Comparison } from "../analysis/compare/compare.js";
import type { Report } from "../analysis/report.js";
import { comparisonDocument, type Detail } from "./documents/comparison.js";
import { paperDocument, reportDocument, tablesOfKind } from "./documents/report.js";
import { summaryDocument } from "./documents/summary.js";
import { latexOf } from "./writers/latex.js";
import { markdownOf } from "./writers/markdown.js";
import { terminalText } from "./writers/terminal.js";

export const reportText = (report: Report) => terminalText(reportDocument(report));
export const markdownReport = (report: Report) => markdownOf(reportDocument(report));
export const latexReport = (report: Report) => latexOf(paperDocument(report));
export const summaryText = (report: Report, comparison?: Comparison) =>
  terminalText(summaryDocument(report, comparison));
export const comparisonText = (comparison: Comparison, detail?: Detail) =>
  terminalText(comparisonDocument(comparison, detail));
export const comparisonMarkdown = (comparison: Comparison, detail?: Detail) =>
  markdownOf(comparisonDocument(comparison, detail));
export const comparisonLatex = (comparison: Comparison, detail?: Detail) =>
  latexOf(comparisonDocument(comparison, detail));

export const mentionTables = (report: Report) => terminalText(tablesOfKind(report, "mentions"));

/** The tables of the conditions that have labels from this kind of source. */
export const reasoningTables = (report: Report, kind: "judge" | "marker") =>
  terminalText(
    tablesOfKind(report, "reasoning", ({ reasoning }) => !!reasoning?.tables.some(({ source }) => source === kind)),
  ).trimEnd();
