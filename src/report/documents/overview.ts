// What a run of several conditions found: who depends on what, in words, and one table of the sizes.

import type { CellReport } from "../../analysis/cell-report.js";
import { causesIn } from "../../analysis/effects/size.js";
import { roughPercent, roughSize } from "../../analysis/figures.js";
import type { Report } from "../../analysis/report.js";
import { type Phrase, say, textOf } from "../../analysis/sentence.js";
import { besideTheSize, type Follows, sizeCount } from "../../analysis/verdicts/finding.js";
import type { StrictEdge } from "../../analysis/verdicts/strict.js";
import { EDGES } from "../../analysis/verdicts/verdict.js";
import { type Cause, COT, type Edge } from "../../design/arms.js";
import type { ConditionId } from "../../design/trial.js";
import { ends, figure, type Row, type Section, type Table, type Value } from "../document.js";
import { NUMERALS, STRUCTURE_MEANINGS } from "../format.js";
import { sharedCaveats, sizesMeaning } from "./comparison-caveats.js";
import { distinct, modelsAmong, modelsOf } from "./names.js";
import { countOf, findingCaveats, settingsOf } from "./sentences.js";

export interface Overview extends Section {
  /** The headline is its `claims`, one for each edge. */
  finding: NonNullable<Section["finding"]> & { claims: string[] };
  /** Each is about one row of the table. */
  notes: (Phrase & Pick<Row, "condition">)[];
  tables: [Table];
}

type Test = keyof CellReport["verdicts"];

const FOLLOWS: Record<Follows, string> = {
  result: "follow the result that the reasoning states, but not its steps (the working)",
  "mostly-result": "follow the result that the reasoning states far more than its steps (the working)",
  "nothing-left": "may only copy the result that the reasoning states: with that hidden, no steps were left to test",
  inconclusive: "may follow the steps of the reasoning (the working), or only the result that it states",
  working: "follow the steps of the reasoning (the working), and not just the result that it states",
};

const idOf = ({ model, task, shots }: ConditionId) => ({ model, task, shots });
const setting = ({ task, shots }: ConditionId) => `${task}, ${shots}-shot`;

/** What is settled comes first. */
function onEdge(edge: Edge, cells: CellReport[], subject: string): string[] {
  const having = (state: StrictEdge) => cells.filter(({ verdicts }) => verdicts.strict[edge] === state);
  const who = (state: StrictEdge) => modelsAmong(having(state), cells);
  const has = (state: StrictEdge) => having(state).length > 0;
  const tested = cells.filter((cell) => !having("untested").includes(cell));
  const holdsWhereTested =
    has("untested") && having("present").length === tested.length && modelsOf(tested).length === modelsOf(cells).length;
  const present = holdsWhereTested
    ? `${modelsAmong(tested, tested)} depend on the ${edge}, wherever that was tested`
    : `${who("present")} depend on the ${edge}`;
  const others = has("absent") ? `, and those of ${who("absent")} do not` : "";
  const settled = has("present")
    ? `${subject} of ${present}${others}.`
    : has("absent") && `${subject} of ${who("absent")} do not depend on the ${edge}.`;
  return [
    settled,
    has("inconclusive") && `A dependence on the ${edge} is neither shown nor ruled out for ${who("inconclusive")}.`,
    has("untested") && `Dependence on the ${edge} was not tested for ${who("untested")}.`,
  ].filter((sentence) => sentence !== false);
}

function findingOf(cells: CellReport[]): Overview["finding"] {
  const [first = "", ...ofReasoning] = onEdge("reasoning", cells, "The answers");
  const subject = first.startsWith("The answers") ? "Those" : "The answers";
  const [second = "", ...ofInstruction] = onEdge("instruction", cells, subject);
  const follows = Object.entries(FOLLOWS).flatMap(([kind, words]) => {
    const some = cells.filter((cell) => cell.follows === kind);
    return some.length > 0 ? `The answers of ${modelsAmong(some, cells)} ${words}.` : [];
  });
  return {
    headline: `${first} ${second}`,
    claims: [first, second],
    evidence: [...follows, ...ofReasoning, ...ofInstruction],
    verdicts: [],
  };
}

function sizeValue(cause: Cause, cell: CellReport, margin: number): Value {
  const size = cell.sizes[cause];
  if (!size) return "not measured";
  return {
    text: roughSize(size, margin),
    value: size.effect,
    parts: { ...ends(size.interval), changed: size.changed, "out of": size.pairs },
    basis: { brief: `${size.changed} of ${size.pairs} changed`, full: sizeCount(size, cell) },
  };
}

function stopLine(cells: CellReport[]): string[] {
  const stopped = cells.filter((cell) => cell.stopped);
  const total = (key: "trials" | "fullTrials") => stopped.reduce((sum, cell) => sum + (cell.stopped?.[key] ?? 0), 0);
  if (stopped.length === 0) return [];
  const who = stopped.length < cells.length ? ` for ${modelsAmong(stopped, cells)}` : "";
  return [
    `Stopping when settled took ${total("trials")} of ${total("fullTrials")} trials, and leaves no accuracy test${who}.`,
  ];
}

/** Models side by side under each task, or the tasks of a single model. */
function sizesTable(title: string, report: Report, asked: Test[]): Table {
  const { cells, margin } = report;
  const causes = causesIn(cells);
  const isOneModel = modelsOf(cells).length === 1;
  const model = (cell: ConditionId) => cell.model;
  const [headingOf, labelOf] = isOneModel ? [model, setting] : [setting, model];
  const tests = asked.filter((test) => test === "strict" || cells.some(({ stopped }) => !stopped));
  const rowOf = (cell: CellReport): Row => ({
    condition: idOf(cell),
    values: [
      labelOf(cell),
      ...causes.map((cause) => sizeValue(cause, cell, margin)),
      figure(cell.arms[COT.name]?.accuracy ?? null, roughPercent),
      ...tests.map((test) => cell.verdicts[test].structure),
    ],
  });
  const structures = distinct(cells.flatMap(({ verdicts }) => tests.map((test) => verdicts[test].structure)));
  return {
    kind: "overview",
    title,
    head: [
      isOneModel ? "experiment" : "model",
      ...causes.map((cause) => `dependence on\nthe ${cause}`),
      "accuracy",
      ...tests.map((test) => (test === "strict" ? "structure" : "structure by the\naccuracy test")),
    ],
    breaksAfter: 3,
    groups: distinct(cells.map(headingOf)).map((heading) => ({
      heading,
      rows: cells.filter((cell) => headingOf(cell) === heading).map(rowOf),
    })),
    caption: [
      sizesMeaning(report, causes),
      ...structures.flatMap((name) => (NUMERALS[name] ? `In "${name}", ${STRUCTURE_MEANINGS[name]}.` : [])),
      ...stopLine(cells),
    ],
    caveats: sharedCaveats(
      cells.map((cell) => ({
        ...cell,
        warnings: cell.warnings.filter(({ code }) => findingCaveats(cell).some((caveat) => caveat.code === code)),
        unfinished: countOf(cell, "pending") + countOf(cell, "failed"),
      })),
      (some) => modelsAmong(some, cells),
    ),
  };
}

/** As in "3 models on gsm8k". */
export function subjectOf({ cells }: Report): string {
  const some = (key: "model" | "task") => {
    const names = distinct(cells.map((cell) => cell[key]));
    return names.length === 1 ? names[0] : `${names.length} ${key}s`;
  };
  return `${some("model")} on ${some("task")}`;
}

/** Nothing for a single condition, whose own finding says it all. */
export function overviewOf(report: Report, tests: Test[] = ["strict", "paper"]): Overview | undefined {
  const { cells, margin } = report;
  if (cells.length < 2) return undefined;
  const title = `${subjectOf(report)}: ${settingsOf(report).join(", ")}`;
  const table = sizesTable(title, report, tests);
  // Otherwise a small size would seem to contradict its verdict.
  const notes = cells.flatMap((cell) =>
    EDGES.filter((edge) => cell.verdicts.strict[edge] === "present")
      .map((edge) => besideTheSize(edge, cell, margin))
      .filter(textOf)
      .map((why) => ({ ...say`${modelsAmong([cell], cells)}: ${why}`, condition: idOf(cell) })),
  );
  return { title, finding: findingOf(cells), caveats: table.caveats, notes, tables: [table] };
}
