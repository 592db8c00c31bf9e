import type { CellReport } from "../../analysis/cell-report.js";
import { ALPHA } from "../../analysis/effects/contrast.js";
import { percent } from "../../analysis/figures.js";
import type { Report } from "../../analysis/report.js";
import { oneLine } from "../../base/terminal-safe.js";
import { heading, notes, warningLines } from "../sentences.js";
import { groupName } from "../terminal/breakdown-table.js";
import { floatingTable, latexDocument } from "./latex-document.js";
import { shortened, tabular, warningLetters } from "./latex-table.js";
import { latexText } from "./latex-text.js";

const MOST_COLUMNS = 6;

/** The cells of each model and number of shots, in tables of much the same width. */
function tablesOf(cells: CellReport[]): CellReport[][] {
  const groups = new Map<string, CellReport[]>();
  for (const cell of cells) {
    const key = `${cell.shots} ${cell.model}`;
    groups.set(key, [...(groups.get(key) ?? []), cell]);
  }
  return [...groups.values()].flatMap((group) => {
    const count = Math.ceil(group.length / MOST_COLUMNS);
    const edge = (index: number) => Math.ceil((index * group.length) / count);
    return Array.from({ length: count }, (_, index) => group.slice(edge(index), edge(index + 1)));
  });
}

function caption(title: string, cells: CellReport[], { margin, alpha }: Report): string[] {
  const letters = warningLetters(cells).map(({ letter, code }) => `${letter},~${code}`);
  return [
    `\\caption{Interventions to identify the causes of the answer in ${latexText(title)}.`,
    "A treated row gives the average treatment effect on the accuracy in the controlled row above it;",
    `* marks $p < ${ALPHA}$ in the exact McNemar test, which decides the accuracy test.`,
    `The changed-answer test asks whether over ${latexText(percent(margin))} of the answers change, at $\\alpha$ = ${alpha}.`,
    "T:~present; F:~absent; ?:~inconclusive; --:~not tested.",
    `I:~causal chain; II:~full connection; III:~common cause; IV:~isolated.${letters.length > 0 ? `\nWarnings: ${letters.join("; ")}.` : ""}}`,
  ];
}

function cellNotes(cell: CellReport, report: Report): string {
  const sentences = [cell.finding, ...warningLines(cell), ...notes(cell)];
  return `\\smallskip\\noindent\\textbf{${latexText(heading(cell, report))}.}\n${sentences.map((sentence) => latexText(sentence)).join("\n")}\\par`;
}

function page(cells: CellReport[], report: Report): string {
  const [{ model, shots }] = cells as [CellReport];
  const title = `${shortened(model, 120)}, ${shots}-shot`;
  return [
    `% ${oneLine(title)}: ${cells.map(({ task }) => oneLine(shortened(task))).join(", ")}`,
    ...floatingTable(tabular(cells), caption(title, cells, report)),
    "{\\small\\raggedright",
    ...cells.map((cell) => cellNotes(cell, report)),
    "}",
    // LaTeX holds only so many floats at once.
    "\\clearpage",
  ].join("\n");
}

/** A whole document for pdflatex: the paper's Table 3 for each model, with each cell's finding and warnings under it. */
export function latexReport(report: Report): string {
  const groupsOf = ({ task, by }: CellReport) =>
    by?.groups.map((group) => ({ ...group, task: `${groupName(group.value)} (${by.column}, ${task})` })) ?? [];
  const pages = tablesOf(report.cells.flatMap((cell) => [cell, ...groupsOf(cell)])).map((cells) => page(cells, report));
  return latexDocument(pages.length > 0 ? pages : ["The run has no trials yet."]);
}
