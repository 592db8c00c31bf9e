import type { CellReport } from "../../analysis/cell-report.js";
import { ALPHA } from "../../analysis/effects/contrast.js";
import { share, signed } from "../../analysis/figures.js";
import type { StrictEdge } from "../../analysis/verdicts/strict.js";
import { ARMS, type Arm, COT, DIRECT, type Edge } from "../../design/arms.js";
import { NUMERALS } from "../format.js";
import { countOf } from "../sentences.js";
import { latexText } from "./latex-text.js";

type Cells = CellReport[];

const NONE = "--";
const MARKS: Record<StrictEdge, string> = { present: "T", absent: "F", inconclusive: "?", untested: NONE };
const RULES = ["paper", "strict"] as const;
const TITLES = {
  reasoning: "Test: does the CoT cause the answer, given a constant instruction?",
  instruction: "Test: does the instruction cause the answer, given a constant CoT?",
  source: "Where does the answer come from? (no part of a verdict)",
};
const LONGEST_ONE_LINE_HEADING = 18;

/** Keeps both ends of a name that would crowd out the table. The notes give it whole. */
export function shortened(name: string, most = 60): string {
  const characters = [...name];
  if (characters.length <= most) return name;
  return `${characters.slice(0, most / 2).join("")}…${characters.slice(-most / 2).join("")}`;
}

const row = (label: string, cells: Cells, show: (cell: CellReport) => string | number) =>
  `${[label, ...cells.map(show)].join(" & ")} \\\\`;

const descriptionOf = (name: string) => ARMS.find((arm) => arm.name === name)?.description ?? "custom";
const treatedLabel = (name: string) => latexText(`Treated (${shortened(name, 30)}: ${descriptionOf(name)})`);

const accuracyRow = (label: string, arm: string, cells: Cells) =>
  cells.some(({ arms }) => arms[arm])
    ? [row(label, cells, ({ arms }) => (arms[arm]?.n ? share(arms[arm].accuracy) : NONE))]
    : [];

function effect({ contrasts }: CellReport, arm: string): string {
  const contrast = contrasts[arm];
  return contrast ? `$${signed(contrast.ate)}$${contrast.p < ALPHA ? "\\rlap{*}" : ""}` : NONE;
}

/** Each baseline's accuracy, and under it the effects of the arms that are compared with it. */
function armRows(cells: Cells, tests: Arm["tests"][]): string[] {
  const found = cells.flatMap(({ contrasts }) => Object.entries(contrasts).map(([name, one]) => ({ ...one, name })));
  const arms = [...ARMS.filter(({ name }) => cells.some((cell) => cell.arms[name])), ...found];
  const treated = arms.filter((arm) => tests.includes(arm.tests));
  return [...new Set(treated.flatMap(({ baseline }) => baseline ?? []))].flatMap((baseline) => {
    const names = new Set(treated.filter((arm) => arm.baseline === baseline).map(({ name }) => name));
    return [
      ...accuracyRow(`Controlled (${latexText(descriptionOf(baseline))})`, baseline, cells),
      ...[...names].map((name) => row(`\\quad ${treatedLabel(name)}`, cells, (cell) => effect(cell, name))),
    ];
  });
}

const titled = (title: string, cells: Cells, rows: string[]) =>
  rows.length > 0 ? [`\\multicolumn{${cells.length + 1}}{l}{\\emph{${title}}} \\\\`, ...rows] : [];

function edgeRows(edge: Edge, cells: Cells): string[] {
  const arrow = `${edge === "reasoning" ? "CoT" : "Instruction"} $\\stackrel{?}{\\longrightarrow}$ Answer`;
  return titled(TITLES[edge], cells, [
    ...armRows(cells, edge === "reasoning" ? ["noise", edge] : [edge]),
    ...RULES.map((rule) => row(`${arrow} (${rule})`, cells, ({ verdicts }) => MARKS[verdicts[rule][edge]])),
  ]);
}

const structureRows = (cells: Cells) =>
  RULES.map((rule) =>
    row(`Implied SCM type (${rule})`, cells, ({ verdicts: { [rule]: verdict } }) =>
      verdict.structure === "inconclusive" ? "?" : (NUMERALS[verdict.structure] ?? NONE),
    ),
  );

/** The warnings of a table's cells, each with the letter that stands for it. */
export const warningLetters = (cells: Cells) =>
  [...new Set(cells.flatMap(({ warnings }) => warnings.map(({ code }) => code)))].map((code, index) => ({
    code,
    letter: String.fromCharCode("a".charCodeAt(0) + index),
  }));

/** These stand in the table itself, so that they go wherever it is pasted. */
function cautionRows(cells: Cells): string[] {
  const counted = (label: string, kind: Parameters<typeof countOf>[1]) =>
    cells.some((cell) => countOf(cell, kind) > 0) ? [row(label, cells, (cell) => countOf(cell, kind))] : [];
  const letters = warningLetters(cells);
  const lettersOf = ({ warnings }: CellReport) =>
    letters.flatMap(({ code, letter }) => (warnings.some((one) => one.code === code) ? letter : [])).join(",");
  return [
    row("Items", cells, ({ items }) => items),
    ...counted("\\textbf{Unfinished: trials not run}", "pending"),
    ...counted("\\textbf{Trials failed}", "failed"),
    ...counted("Trials skipped", "skipped"),
    ...(letters.length > 0 ? [row("Warnings", cells, lettersOf)] : []),
  ];
}

function taskHead({ task }: CellReport): string {
  const text = latexText(shortened(task), LONGEST_ONE_LINE_HEADING);
  return text.length > LONGEST_ONE_LINE_HEADING ? `\\parbox[b]{2.8cm}{\\centering ${text}}` : `{${text}}`;
}

/** A long name would stretch the table, and is left to the caption. */
function modelHead(cells: Cells): string[] {
  const name = latexText(cells[0]?.model ?? "");
  const head = `& \\multicolumn{${cells.length}}{c}{${name}} \\\\ \\cmidrule{2-${cells.length + 1}}`;
  return name.length > 2 * LONGEST_ONE_LINE_HEADING ? [] : [head];
}

/** The paper's Table 3: one model's tasks side by side. */
export function tabular(cells: Cells): string[] {
  const groups = [
    [...modelHead(cells), row("Intervention", cells, taskHead)],
    [...accuracyRow("Direct", DIRECT.name, cells), ...accuracyRow("CoT", COT.name, cells)],
    edgeRows("reasoning", cells),
    edgeRows("instruction", cells),
    structureRows(cells),
    titled(TITLES.source, cells, armRows(cells, ["source"])),
    cautionRows(cells),
  ].filter((rows) => rows.length > 0);
  return [
    `\\begin{tabular}{l${"c".repeat(cells.length)}}`,
    ...groups.flatMap((rows, index) => [index === 0 ? "\\toprule" : "\\midrule", ...rows]),
    "\\bottomrule",
    "\\end{tabular}%",
  ];
}
