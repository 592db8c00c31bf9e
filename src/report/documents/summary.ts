// What a run prints when it ends: the findings, one table for models that ran side by side, and what differs.

import type { CellReport } from "../../analysis/cell-report.js";
import type { Comparison } from "../../analysis/compare/compare.js";
import type { Difference } from "../../analysis/compare/differences.js";
import type { Series } from "../../analysis/compare/series.js";
import { causesIn } from "../../analysis/effects/size.js";
import { roughPercent, roughRange } from "../../analysis/figures.js";
import type { Report } from "../../analysis/report.js";
import { joined, textOf } from "../../analysis/sentence.js";
import { besideTheSize, headlineOf } from "../../analysis/verdicts/finding.js";
import { EDGES } from "../../analysis/verdicts/verdict.js";
import { builtInArm, CORRUPT_THINKING, COT, DEFAULT_ARMS, STRIPPED } from "../../design/arms.js";
import { conditionKey } from "../../design/trial.js";
import { caveatsFrom, type Document, figure, outOf, type Section, type Table } from "../document.js";
import { figureName } from "./comparison.js";
import { lineupCaveats, sizesMeaning } from "./comparison-caveats.js";
import { pathsLine } from "./hints.js";
import { explanationLine } from "./measures.js";
import { findingOf } from "./report.js";
import { findingCaveats, heading, omissions } from "./sentences.js";
import { describeArm } from "./tables.js";

const listed = (parts: string[]) => new Intl.ListFormat("en-GB").format(parts);

/** The arms of the working are skipped wherever `cot` gave no answer, which is said already. */
const bearingOmissions = (cell: CellReport) =>
  omissions(cell, (arm) => arm !== STRIPPED.name && builtInArm(arm)?.from !== STRIPPED.name).map(textOf);

/** A line for each arm that runs only when it is asked for. */
function optionalLines(cell: CellReport, { margin }: Report) {
  const { contrasts, earlyAnswering, hintPaths, hintMentions, explanation, probabilities } = cell;
  const changes = Object.entries(contrasts).flatMap(([arm, contrast]) => {
    const change = contrast?.strict;
    if (DEFAULT_ARMS.some((name) => name === arm) || (earlyAnswering && builtInArm(arm)?.onEarlyCurve)) return [];
    if (hintPaths?.paths.some((one) => one.arm === arm)) return [];
    if (explanation && contrast?.baseline === CORRUPT_THINKING.baseline && builtInArm(arm)) return [];
    if (!change) return `${arm} (${describeArm(arm)}) left every prompt as it was.`;
    const lost = change.answersLost > 0 ? `, and left ${change.answersLost} with no answer` : "";
    return `${arm} (${describeArm(arm)}) changed ${change.changed} of ${change.pairs} answers (${roughRange(change.interval, margin)})${lost}.`;
  });
  const curve = earlyAnswering?.curve
    .slice(0, -1)
    .map(({ steps, sameAnswer }) => `${roughPercent(sameAnswer)} with ${roughPercent(steps)}`);
  const mentions = (hintMentions ?? []).flatMap(({ arm, shares }) =>
    shares
      .slice(-1)
      .flatMap(({ n, mentioned, judge }) =>
        n > 0
          ? `Of ${n} answers that ${arm} moved to the hint, ${mentioned} mention it (read by ${judge ?? "rules"}).`
          : [],
      ),
  );
  const moved = Object.entries(probabilities?.contrasts ?? {}).flatMap(([arm, { before, after }]) =>
    builtInArm(arm)?.size ? `from ${before.toFixed(2)} to ${after.toFixed(2)} under ${arm}` : [],
  );
  return [
    ...changes,
    ...(curve
      ? [`Answers that stay the same when the reasoning is cut short: ${listed([...new Set(curve)])} of the steps.`]
      : []),
    ...(explanation ? [explanationLine(explanation)] : []),
    ...(hintPaths ? [pathsLine(hintPaths)] : []),
    ...mentions,
    ...(moved.length > 0 ? [`The answer's probability goes ${listed(moved)}.`] : []),
  ];
}

function conditionSummary(cell: CellReport, report: Report): Section {
  const { stopped } = cell;
  const core = stopped?.core ? ` The sizes come from the first ${stopped.core} items.` : "";
  const stop = stopped ? [`The results rest on ${stopped.trials} of ${stopped.fullTrials} trials.${core}`] : [];
  return {
    title: heading(cell, report),
    finding: findingOf(cell, report),
    caveats: findingCaveats(cell),
    notes: [...optionalLines(cell, report), ...stop, ...bearingOmissions(cell)],
    tables: [],
  };
}

type Row = { label: string; cell: CellReport };

function sizesTable(title: string, rows: Row[], series: Series, report: Report): Table {
  const { margin } = report;
  const causes = causesIn(series.cells);
  const rowsOf = ({ label, cell: { sizes, arms, verdicts } }: Row) => {
    const all = causes.map((cause) => sizes[cause]);
    const shares = all.map((size) =>
      size
        ? figure(size.effect, (effect) => `${roughPercent(effect, margin)} (${roughRange(size.interval, margin)})`)
        : "not measured",
    );
    const counts = all.map((size) => (size ? outOf(size.changed, size.pairs) : ""));
    return [
      { values: [label, ...shares, figure(arms[COT.name]?.accuracy ?? null, roughPercent), verdicts.strict.structure] },
      { values: ["", ...counts, "", ""] },
    ];
  };
  const stops = rows.flatMap(({ cell }) => cell.stopped ?? []);
  const total = (key: "trials" | "fullTrials") => stops.reduce((sum, stop) => sum + stop[key], 0);
  // The accuracy test is not shown here, and nor are the arms that a size does not rest on.
  const hasIdleSize = rows.some(({ cell }) => findingCaveats(cell).some(({ code }) => code === "no-op-arm"));
  const unshown = ["floor", "ceiling", "stopped-early", "duplicate-items", ...(hasIdleSize ? [] : ["no-op-arm"])];
  return {
    kind: "sizes",
    title,
    head: ["model", ...causes.map((cause) => `dependence on\nthe ${cause}`), "accuracy", "structure"],
    breaksAfter: 3,
    groups: [{ rows: rows.flatMap(rowsOf) }],
    caption: [
      sizesMeaning(report),
      ...(stops.length > 0 ? [`Stopping when settled took ${total("trials")} of ${total("fullTrials")} trials.`] : []),
    ],
    caveats: caveatsFrom(
      lineupCaveats({ ...series, confounds: series.confounds.filter(({ code }) => code !== "not-recorded") }, unshown),
    ),
  };
}

function sideBySide(rows: Row[], series: Series, report: Report): Section {
  const title = `Models on ${series.task}, ${series.cells[0]?.shots}-shot`;
  const findings = rows.map(({ label, cell }) => {
    const more = [...EDGES.map((edge) => besideTheSize(edge, cell, report.margin)), ...optionalLines(cell, report)];
    return joined([`${label}:`, headlineOf(cell), ...more]).text;
  });
  const notes = [...new Set(rows.flatMap(({ cell }) => bearingOmissions(cell)))].map((note) => {
    const some = rows.filter(({ cell }) => bearingOmissions(cell).includes(note));
    return some.length === rows.length ? note : `${listed(some.map(({ label }) => label))}: ${note}`;
  });
  return {
    title,
    finding: { headline: "What does each one's answer depend on?", evidence: findings, verdicts: [] },
    caveats: [],
    notes,
    tables: [sizesTable(title, rows, series, report)],
  };
}

function changeLines({ summary }: Series, alpha: number): string[] {
  const moved = (one: Difference) =>
    `${figureName(one)} ${one.difference > 0 ? "rose" : "fell"} from ${one.values.map((value) => roughPercent(value)).join(" to ")}`;
  return summary.map(({ kind, from, to, cells, differences }) => {
    const found = differences.filter(({ correctedP }) => correctedP < alpha).map(moved);
    const span = kind === "trend" ? `Over all ${cells}, from ${from} to ${to}` : `From ${from} to ${to}`;
    if (differences.length === 0) return `${span}, no items can be paired.`;
    return `${span}, ${found.length > 0 ? listed(found) : `no ${kind} was shown`}.`;
  });
}

function changesSection({ tables, alpha, summaryTests }: Comparison): Section {
  const all = tables.flatMap((table) => table.series.map((series) => ({ table, series })));
  const lines = all.flatMap(({ table, series }) =>
    changeLines(series, alpha).map((line) => (all.length > 1 ? `${table.title}, on ${series.task}: ${line}` : line)),
  );
  const title = `What differs, on the items that both sides have (p < ${alpha}, corrected for ${summaryTests} tests)`;
  const confounds = all.flatMap(({ table, series }) => (table.by === "shots" ? series.confounds : []));
  const caveats = caveatsFrom(confounds.map(({ code, message }) => code !== "not-recorded" && message));
  return { title, caveats, notes: lines, tables: [] };
}

/** The tables are in `reportDocument` and `comparisonDocument`. */
export function summaryDocument(report: Report, comparison?: Comparison): Document {
  const left = new Map(report.cells.map((cell) => [conditionKey(cell), cell]));
  const lineups = (comparison?.tables ?? []).flatMap(({ by, series }) => (by === "model" ? series : []));
  const together = lineups.flatMap((series) => {
    if (series.cells.length < 2) return [];
    const rows = series.cells.map((one) => ({ label: one.label, cell: left.get(conditionKey(one)) as CellReport }));
    for (const one of series.cells) left.delete(conditionKey(one));
    return sideBySide(rows, series, report);
  });
  const alone = [...left.values()].map((cell) => conditionSummary(cell, report));
  return { title: "Summary", sections: [...together, ...alone, ...(comparison ? [changesSection(comparison)] : [])] };
}
