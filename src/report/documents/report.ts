import type { CellReport } from "../../analysis/cell-report.js";
import { roughPercent } from "../../analysis/figures.js";
import type { StrictRule } from "../../analysis/options.js";
import type { Report } from "../../analysis/report.js";
import { evidenceOf, headlineOf } from "../../analysis/verdicts/finding.js";
import { reasonsInDirect } from "../../analysis/verdicts/warnings.js";
import { COT, DIRECT } from "../../design/arms.js";
import { counted, type Document, plainRows, type Section } from "../document.js";
import { structureName } from "../format.js";
import { measureTables } from "./measures.js";
import { paperTable, sideBySide } from "./paper-table.js";
import { countOf, gaps, heading, notes, verdictLines, warningsOf } from "./sentences.js";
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

function overview({ cells }: Report): Section[] {
  if (cells.length < 2) return [];
  const rows = cells.map((cell) => {
    const { model, task, shots, items, verdicts, warnings } = cell;
    const [pending, failed] = [countOf(cell, "pending"), countOf(cell, "failed")];
    const cautions = [pending > 0 && `unfinished (${pending} trials)`, failed > 0 && `failed (${failed} trials)`];
    const structures = [verdicts.paper, verdicts.strict].map(({ structure }) => structureName(structure));
    const all = [...cautions.filter(Boolean), ...warnings.map(({ code }) => code)];
    return [model, task, counted(shots), counted(items), ...structures, all.join(", ")];
  });
  const head = ["model", "task", "shots", "items", "accuracy test", "changed-answer test", "warnings"];
  const table = {
    kind: "overview",
    title: "Overview",
    head,
    textColumns: head.length,
    breaksAfter: 3,
    groups: plainRows(rows),
  };
  return [{ title: table.title, caveats: [], notes: [], tables: [{ ...table, caption: [], caveats: [] }] }];
}

export const reportDocument = (report: Report): Document => ({
  title: TITLE,
  sections: [...overview(report), ...report.cells.map((cell) => conditionSection(cell, report))],
});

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
  return { title: TITLE, sections };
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
