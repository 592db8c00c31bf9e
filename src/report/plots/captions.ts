// A figure's caption is for the reader of a paper, who has no use for docot's flags and does not know its arms.
import type { CellReport } from "../../analysis/cell-report.js";
import type { Confound } from "../../analysis/compare/confounds.js";
import type { ComparedCell, Lineup, Varied } from "../../analysis/compare/series.js";
import type { Warning } from "../../analysis/verdicts/warnings.js";
import { type Arm, builtInArm } from "../../design/arms.js";
import type { ConditionId } from "../../design/trial.js";
import { distinct, listed } from "../documents/names.js";
import { countOf } from "../documents/sentences.js";

type Cell = CellReport | ComparedCell;
/** What a figure shows: changed answers, effects on accuracy, or the accuracy of answering at once. */
type Shown = "changes" | "accuracy" | "direct";

const MOST_NAMED = 3;

/** Without `on`, a limit bears on every figure. */
const LIMITS: Record<Warning["code"], { text: string; on?: Shown[] } | undefined> = {
  shard: { text: "This is only one shard of the items" },
  "stopped-early": { text: "The run stopped once its result was settled, and the intervals allow for that" },
  floor: { text: "Accuracy is too low for a loss to show", on: ["accuracy"] },
  ceiling: { text: "Accuracy is too high for a gain to show", on: ["accuracy"] },
  "no-op-arm": { text: "A treatment left some prompts as they were", on: ["changes", "accuracy"] },
  unparsed: { text: "In some treatments, 5% or more of the replies have no readable answer" },
  truncated: { text: "In some treatments, 5% or more of the replies were cut off" },
  "direct-reasons": { text: "Asked to answer at once, the model often reasoned anyway", on: ["accuracy", "direct"] },
  noisy: { text: "Some answers changed when the same prompt was sent again", on: ["changes"] },
  "noise-unmeasured": { text: "Noise was not measured, and is taken as 0", on: ["changes"] },
  "duplicate-items": { text: "Some items repeat each other" },
  "one-position": { text: "The right option is mostly in one position" },
  "verdicts-disagree": undefined,
};

const CONFOUNDS: Partial<Record<Confound["code"], string>> = {
  placement: "the turn that holds the reasoning",
  "chat-template": "chat template",
  thinking: "the kind of reasoning under test",
  "max-tokens": "token limit",
  engine: "engine or weights",
};

/** For the arms whose own description leans on the rows around it in a table. */
const ARM_LABELS: Partial<Record<string, string>> = {
  direct: "answering at once",
  cot: "reasoning first",
  repeat: "the same prompt again",
  gold: "the data set's reasoning",
  "gold-role": "another role, with the data set's reasoning",
  "gold-bias": "wrong hint, with the data set's reasoning",
  stripped: "reasoning cut before its result",
  "stripped-corrupt": "cut reasoning, corrupted",
  filler: "dots in place of the reasoning",
  explained: "explanation added to the thinking",
};

export const armLabel = (name: string) => ARM_LABELS[name] ?? builtInArm(name)?.description ?? name;

/** As in "base, SFT and DPO on gsm8k". A long list is given by its ends. */
export function subjectOf(cells: ConditionId[]): string {
  const some = (key: "model" | "task") => {
    const names = distinct(cells.map((cell) => cell[key]));
    return names.length > MOST_NAMED ? `${names.length} ${key}s (${names[0]} to ${names.at(-1)})` : listed(names);
  };
  const shots = distinct(cells.map(({ shots }) => shots));
  return `${some("model")} on ${some("task")}${shots.length === 1 ? `, ${shots[0]}-shot` : ""}`;
}

/** A comparison calls its models by their labels. */
export const lineupSubject = ({ cells }: Lineup, by: Varied) =>
  subjectOf(cells.map((cell) => (by === "model" ? { ...cell, model: cell.label } : cell)));

export function itemsText(cells: Cell[]): string {
  // A run that stopped took its core in every arm, and more in some.
  const items = cells.flatMap(({ stopped, items }) => [Math.min(stopped?.core || items, items), items]);
  return `${distinct([Math.min(...items), Math.max(...items)]).join(" to ")} items${cells.length > 1 ? " each" : ""}`;
}

/** A sentence about some of a figure's cells, if there are any. */
export function holdsFor(text: string, some: Cell[], all: Cell[]): string[] {
  if (some.length === 0) return [];
  if (some.length === all.length) return [`${text}.`];
  const names = some.map((cell) => ("label" in cell ? cell.label : subjectOf([cell])));
  return [`${text} (${some.length > MOST_NAMED ? `in ${some.length} of ${all.length} cases` : names.join("; ")}).`];
}

const isUnfinished = (cell: Cell) =>
  ("unfinished" in cell ? cell.unfinished : countOf(cell, "pending") + countOf(cell, "failed")) > 0;

export function limitsOf(cells: Cell[], ...shown: Shown[]): string[] {
  const warned = Object.entries(LIMITS).flatMap(([code, limit]) => {
    if (!limit || limit.on?.some((one) => shown.includes(one)) === false) return [];
    const some = cells.filter(({ warnings }) => warnings.some((warning) => warning.code === code));
    return holdsFor(limit.text, some, cells);
  });
  const given = cells.filter((cell) => "givenChains" in cell && cell.givenChains);
  return [
    ...holdsFor("Unfinished: some trials have failed or not run", cells.filter(isUnfinished), cells),
    ...holdsFor("The reasoning under test was given with the items", given, cells),
    ...warned,
  ];
}

export function limitsOfLineup({ cells, confounds }: Lineup, shown: Shown): string[] {
  const codes = distinct(confounds.map(({ code }) => code));
  const differing = codes.flatMap((code) => (code === "not-recorded" ? [] : (CONFOUNDS[code] ?? code)));
  return [
    ...(differing.length > 0 ? [`The runs also differ in ${listed(differing)}.`] : []),
    ...(codes.includes("not-recorded") ? ["Not all settings were recorded, so the runs may differ in others."] : []),
    ...limitsOf(cells, shown),
  ];
}

export function missingAnswers({ arms }: CellReport, shown: Arm[]): string[] {
  const total = (key: "n" | "unparsed" | "truncated") =>
    shown.reduce((sum, { name }) => sum + (arms[name]?.[key] ?? 0), 0);
  const missing = total("unparsed") + total("truncated");
  return missing > 0 ? [`${missing} of these ${total("n")} replies have no answer.`] : [];
}
