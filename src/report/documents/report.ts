import type { CellReport } from "../../analysis/cell-report.js";
import { ALPHA } from "../../analysis/effects/contrast.js";
import { percent, roughPercent } from "../../analysis/figures.js";
import type { StrictRule } from "../../analysis/options.js";
import type { Report } from "../../analysis/report.js";
import { evidenceOf, headlineOf } from "../../analysis/verdicts/finding.js";
import { reasonsInDirect } from "../../analysis/verdicts/warnings.js";
import { COT, DIRECT } from "../../design/arms.js";
import { type Document, experimentOf, type Section } from "../document.js";
import { measureTables } from "./measures.js";
import { overviewOf } from "./overview.js";
import { paperTable, sideBySide } from "./paper-table.js";
import { gaps, heading, notes, verdictLines, warningsOf } from "./sentences.js";
import { breakdownTable, changesTable, earlyTable, effectsTable, groupName, reasoningTable } from "./tables.js";

const TITLE = "Does the chain of thought cause the answer?";
const LISTED_CHAINS = 10;

function accuracyLine({ arms, givenChains }: CellReport): string[] {
  const atOnce = !reasonsInDirect(arms) && { "when it answers at once": DIRECT };
  const parts = Object.entries({
    [givenChains ? "with the given chains" : "with its own reasoning"]: COT,
    ...atOnce,
  }).flatMap(([when, { name }]) =>
    typeof arms[name]?.accuracy === "number" ? `${roughPercent(arms[name].accuracy)} ${when}` : [],
  );
  return parts.length > 0 ? [`The model gets right ${parts.join(", and ")}.`] : [];
}

export const findingOf = (cell: CellReport, rule: StrictRule): NonNullable<Section["finding"]> => ({
  headline: headlineOf(cell),
  evidence: evidenceOf(cell, rule),
  verdicts: [...verdictLines(cell), ...accuracyLine(cell)],
});

/** All that is said of one model, task and number of shots. A table of chains ends after `mostChains`. */
export function conditionSection(cell: CellReport, report: Report, mostChains = LISTED_CHAINS): Section {
  const tables = [
    changesTable(cell, report),
    effectsTable(cell),
    cell.reasoning && reasoningTable(cell, cell.reasoning),
    cell.earlyAnswering && earlyTable(cell, cell.earlyAnswering),
    ...measureTables(cell, mostChains),
    cell.by && breakdownTable(cell.by, report),
  ];
  return {
    title: heading(cell, report),
    finding: findingOf(cell, report),
    caveats: [...gaps([cell]), ...warningsOf(cell)],
    notes: notes(cell),
    tables: tables.flatMap((table) => (table?.groups.length ? table : [])),
  };
}

/** What was done, and what the two tests ask. */
export const readingKey = ({ margin }: StrictRule): Section => ({
  title: "How to read this",
  caveats: [],
  notes: [
    "The model was handed its reasoning back and asked for the answer. Then either that reasoning or the instruction was changed, with the other held fixed. Noise is the share of answers that change when the same prompt is sent again.",
    "The working is the reasoning without the result that it states. A model that only copies that result depends on the reasoning, but not on the working.",
    `Findings and structures come from the changed-answer test. It calls a dependence present if some treatment is shown to change over ${percent(margin)} of the answers, and absent if all are shown to change fewer. The accuracy test of Bao et al. asks instead whether accuracy moves, with p < ${ALPHA}.`,
  ],
  tables: [],
});

export function reportDocument(report: Report): Document {
  const overview = overviewOf(report);
  const sections = [...(overview ? [overview] : []), ...report.cells.map((cell) => conditionSection(cell, report))];
  return { title: TITLE, experiment: experimentOf(report), sections: [...sections, readingKey(report)] };
}

/** For a paper: first the layout of Bao et al.'s Table 3 for each model, with any groups of `--by` as further columns. */
export function paperDocument(report: Report): Document {
  const groupsOf = ({ task, by }: CellReport) =>
    by?.groups.map((group) => ({ ...group, task: `${groupName(group.value)} (${by.column}, ${task})` })) ?? [];
  const cells = report.cells.flatMap((cell) => [cell, ...groupsOf(cell)]);
  const sections = sideBySide(cells).flatMap((some): Section[] => {
    const table = paperTable(some, report);
    return [
      { title: table.title, caveats: [], notes: [], tables: [table] },
      ...some.map((cell) => conditionSection(cell, report)),
    ];
  });
  return { title: TITLE, experiment: experimentOf(report), sections };
}

/** One kind of table, of each condition that has it and is `wanted`. */
export const tablesOfKind = (report: Report, kind: string, wanted = (_cell: CellReport) => true): Document => ({
  title: TITLE,
  sections: report.cells.filter(wanted).flatMap((cell) => {
    const { title, tables } = conditionSection(cell, report);
    const table = tables.find((one) => one.kind === kind);
    return table ? { title, caveats: [], notes: [], tables: [table] } : [];
  }),
});
