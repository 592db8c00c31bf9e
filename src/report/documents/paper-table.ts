import type { CellReport } from "../../analysis/cell-report.js";
import { ALPHA, type Contrast } from "../../analysis/effects/contrast.js";
import { causesIn } from "../../analysis/effects/size.js";
import { percent, signed } from "../../analysis/figures.js";
import type { StrictRule } from "../../analysis/options.js";
import type { StrictEdge } from "../../analysis/verdicts/strict.js";
import { EDGES } from "../../analysis/verdicts/verdict.js";
import { oneLine } from "../../base/terminal-safe.js";
import { ARMS, type Arm, COT, DIRECT, type Edge } from "../../design/arms.js";
import { counted, figure, type Row, type Table, type Value } from "../document.js";
import { NUMERALS } from "../format.js";
import { countOf } from "./sentences.js";
import { describeArm } from "./tables.js";

type Cells = CellReport[];

const MOST_COLUMNS = 6;
const NONE = "–";
const MARKS: Record<StrictEdge, string> = { present: "T", absent: "F", inconclusive: "?", untested: NONE };
const RULES = ["paper", "strict"] as const;
const HEADINGS = {
  reasoning: "Test: does the CoT cause the answer, given a constant instruction?",
  instruction: "Test: does the instruction cause the answer, given a constant CoT?",
  source: "Where does the answer come from? (no part of a verdict)",
};

/** The conditions of each model and number of shots, in groups of much the same width. */
export function sideBySide(cells: Cells): Cells[] {
  const groups = new Map<string, Cells>();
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

const row = (label: string, cells: Cells, show: (cell: CellReport) => Value): Row => ({
  values: [label, ...cells.map(show)],
});

const accuracyRow = (label: string, arm: string, cells: Cells) =>
  cells.some(({ arms }) => arms[arm])
    ? [row(label, cells, ({ arms }) => (arms[arm]?.n ? figure(arms[arm].accuracy) : NONE))]
    : [];

/** Each baseline's accuracy, and under it the effects of the arms that are compared with it. */
function armRows(cells: Cells, tests: Arm["tests"][]): Row[] {
  const found = cells.flatMap(({ contrasts }) => Object.entries(contrasts).map(([name, one]) => ({ ...one, name })));
  const arms = [...ARMS.filter(({ name }) => cells.some((cell) => cell.arms[name])), ...found];
  const treated = arms.filter((arm) => tests.includes(arm.tests));
  const effect = (contrast?: Contrast) => (contrast ? figure(contrast.ate, signed, contrast.p < ALPHA) : NONE);
  return [...new Set(treated.flatMap(({ baseline }) => baseline ?? []))].flatMap((baseline) => {
    const names = new Set(treated.filter((arm) => arm.baseline === baseline).map(({ name }) => name));
    return [
      ...accuracyRow(`Controlled (${describeArm(baseline)})`, baseline, cells),
      ...[...names].map((name) => ({
        ...row(`Treated (${name}: ${describeArm(name)})`, cells, ({ contrasts }) => effect(contrasts[name])),
        nested: true,
      })),
    ];
  });
}

const edgeRows = (edge: Edge, cells: Cells): Row[] => [
  ...armRows(cells, edge === "reasoning" ? ["noise", edge] : [edge]),
  ...RULES.map((rule) =>
    row(
      `${edge === "reasoning" ? "CoT" : "Instruction"} → Answer (${rule})`,
      cells,
      ({ verdicts }) => MARKS[verdicts[rule][edge]],
    ),
  ),
];

const structureRows = (cells: Cells) =>
  RULES.map((rule) =>
    row(`Implied SCM type (${rule})`, cells, ({ verdicts: { [rule]: verdict } }) =>
      verdict.structure === "inconclusive" ? "?" : (NUMERALS[verdict.structure] ?? NONE),
    ),
  );

/** These stand in the table itself, so that they go wherever it is pasted. */
function cautionRows(cells: Cells, letters: Map<string, string>): Row[] {
  const trials = (label: string, kind: Parameters<typeof countOf>[1]) =>
    cells.some((cell) => countOf(cell, kind) > 0) ? [row(label, cells, (cell) => counted(countOf(cell, kind)))] : [];
  const lettersOf = ({ warnings }: CellReport) =>
    warnings
      .map(({ code }) => letters.get(code))
      .sort()
      .join(",");
  return [
    row("Items", cells, ({ items }) => counted(items)),
    ...trials("Unfinished: trials not run", "pending"),
    ...trials("Trials failed", "failed"),
    ...trials("Trials skipped", "skipped"),
    ...(letters.size > 0 ? [row("Warnings", cells, lettersOf)] : []),
  ];
}

/** The paper's Table 3: one model's tasks side by side. */
export function paperTable(cells: Cells, { margin, alpha }: StrictRule): Table {
  const codes = new Set(cells.flatMap(({ warnings }) => warnings.map(({ code }) => code)));
  const letters = new Map([...codes].map((code, index) => [code, String.fromCharCode("a".charCodeAt(0) + index)]));
  const key = [...letters].map(([code, letter]) => `${letter}, ${code}`);
  return {
    kind: "paper",
    title: `Interventions to identify the causes of the answer in ${cells[0]?.model}, ${cells[0]?.shots}-shot`,
    head: ["Intervention", ...cells.map(({ task }) => oneLine(task))],
    groups: [
      { rows: [...accuracyRow("Direct", DIRECT.name, cells), ...accuracyRow("CoT", COT.name, cells)] },
      ...EDGES.map((edge) => ({ heading: HEADINGS[edge], rows: edgeRows(edge, cells) })),
      { rows: structureRows(cells) },
      {
        heading: "Share of answers that change",
        rows: causesIn(cells).map((cause) =>
          row(`Dependence on the ${cause}`, cells, ({ sizes }) => (sizes[cause] ? figure(sizes[cause].effect) : NONE)),
        ),
      },
      { heading: HEADINGS.source, rows: armRows(cells, ["source"]) },
      { rows: cautionRows(cells, letters) },
    ].filter(({ rows }) => rows.length > 0),
    caption: [
      `A treated row gives the average treatment effect on the accuracy in the controlled row above it; * marks p < ${ALPHA} in the exact McNemar test, which decides the accuracy test.`,
      `The changed-answer test asks whether over ${percent(margin)} of the answers change, at α = ${alpha}.`,
      `T: present; F: absent; ?: inconclusive; ${NONE}: not tested. I: causal chain; II: full connection; III: common cause; IV: isolated.`,
      ...(key.length > 0 ? [`Warnings: ${key.join("; ")}.`] : []),
    ],
    caveats: [],
  };
}
