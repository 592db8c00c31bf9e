import type { CellReport } from "../../analysis/cell-report.js";
import type { EarlyAnswering } from "../../analysis/effects/early-answering.js";
import { percent, share } from "../../analysis/figures.js";
import type { Report } from "../../analysis/report.js";
import { inOneLines } from "../../base/terminal-safe.js";
import { paragraphs, structureName } from "../format.js";
import { measuresOf } from "../measures.js";
import { countOf, heading, notes, verdictLines, warningLines } from "../sentences.js";
import { breakdownRows } from "../terminal/breakdown-table.js";
import { changesRows } from "../terminal/changes-table.js";
import { earlyArea, earlyQuestion } from "../terminal/early-curve.js";
import { EFFECTS_HEAD, effectSections, LEGEND } from "../terminal/effects-table.js";
import { reasoningRows } from "../terminal/reasoning-table.js";

/** Markup in CommonMark, GitHub's dialect or Pandoc's, and what would turn a bare address into a link. */
const MARKUP = /[\\`*_[\]<>|&#~$^{}@]|:(?=\/\/)|(?<=www)\./gi;

/** For text on one line that does not start it. */
export const markdownText = (text: string) => text.replace(MARKUP, "\\$&");

const prose = (sentence: string) => [markdownText(sentence)];
const list = (sentences: string[]) => sentences.map((sentence) => `- ${markdownText(sentence)}`);

/** The first `textColumns` may hold anyone's text. The others hold figures. */
export function markdownTable([head = [], ...rows]: string[][], textColumns = 1): string[] {
  const line = (cells: string[]) => `| ${cells.join(" | ")} |`;
  const written = (cell: string, column: number) =>
    column < textColumns ? markdownText(cell.replace(/^ {4}/, "↳ ").trim()) : cell.trim().replace("*", "\\*");
  const alignment = head.map((_, column) => (column < textColumns ? ":--" : "--:"));
  return [
    line(head.map((cell) => markdownText(cell.trim()))),
    line(alignment),
    ...rows.map((row) => line(row.map(written))),
  ];
}

function overview({ cells }: Report): string[] {
  const rows = cells.map((cell) => {
    const { model, task, shots, items, verdicts, warnings } = cell;
    const [pending, failed] = [countOf(cell, "pending"), countOf(cell, "failed")];
    const cautions = [pending > 0 && `unfinished (${pending} trials)`, failed > 0 && `failed (${failed} trials)`];
    const structures = [verdicts.paper, verdicts.strict].map(({ structure }) => structureName(structure));
    const all = [...cautions.filter(Boolean), ...warnings.map(({ code }) => code)];
    return [model, task, String(shots), String(items), ...structures, all.join(", ")];
  });
  const head = ["model", "task", "shots", "items", "accuracy test", "changed-answer test", "warnings"];
  return markdownTable([head, ...rows], head.length);
}

function earlyBlocks(early: EarlyAnswering): string[][] {
  const steps = ["steps kept", ...early.curve.map(({ steps }) => percent(steps))];
  const same = ["same answer", ...early.curve.map(({ sameAnswer }) => share(sameAnswer))];
  return [prose(`${earlyQuestion(early)}:`), markdownTable([steps, same]), prose(earlyArea(early))];
}

function cellBlocks(cell: CellReport, report: Report): string[][] {
  const changes = changesRows(cell, report);
  const by = cell.by && breakdownRows(cell.by, report);
  const reasoning = cell.reasoning && reasoningRows(cell.reasoning);
  return [
    [`## ${markdownText(heading(cell, report))}`],
    [`**${markdownText(cell.finding)}**`],
    list([...verdictLines(cell), ...warningLines(cell), ...notes(cell)]),
    ...effectSections(cell).flatMap(({ title, rows }) => [
      [`### ${title}`],
      markdownTable([["arm", ...EFFECTS_HEAD.slice(1)], ...rows]),
    ]),
    prose(LEGEND),
    ...(changes ? [markdownTable(changes.rows), prose(changes.legend)] : []),
    ...(cell.earlyAnswering ? earlyBlocks(cell.earlyAnswering) : []),
    ...measuresOf(cell).flatMap(({ title, rows, textColumns, sentences }) => [
      [`### ${title}`],
      markdownTable(rows, textColumns),
      prose(sentences.join(" ")),
    ]),
    ...(reasoning ? [markdownTable(reasoning.rows), list(reasoning.agreements)] : []),
    ...(by ? [markdownTable(by.rows, 2), prose(by.legend)] : []),
  ];
}

/** All that the terminal's report holds, with the finding first. */
export function markdownReport(original: Report): string {
  const report = inOneLines(original);
  const blocks = report.cells.flatMap((cell) => cellBlocks(cell, report));
  const title = ["# Does the chain of thought cause the answer?"];
  return `${paragraphs(title, report.cells.length > 1 ? overview(report) : [], ...blocks)}\n`;
}
