// A report or a comparison as plain data. `documents/` builds it once, and every writer sets all that it holds.

import { range, share } from "../analysis/figures.js";
import { type Pairs, type Phrase, type Sentence, tally, textOf } from "../analysis/sentence.js";
import { inOneLines, terminalSafe } from "../base/terminal-safe.js";
import type { ConditionId } from "../design/trial.js";

/** A figure, as it is shown and as it was measured. */
export interface Figure extends Phrase {
  value?: number;
  /** The other numbers in its text, by name. A CSV gives each a column. */
  parts?: Record<string, number>;
  /** It passed the test that the table's caption names. */
  marked?: boolean;
  /** The count that it rests on: in a few words where a caption says the rest, and as a sentence that stands alone. */
  basis?: { brief: string; full: Sentence };
  /** The text is a bar chart of block characters, which not every format has. */
  isDrawing?: boolean;
}

/** A string may be anyone's text. */
export type Value = string | Figure;

export interface Row {
  values: Value[];
  /** Small print after the first value. */
  note?: string;
  /** What it is about, in a table of several conditions. */
  condition?: ConditionId;
  /** It belongs under the last row that is not. */
  nested?: boolean;
}

export interface Table {
  kind: string;
  title: string;
  /** A heading may break at its "\n". */
  head: string[];
  /** So many columns are aligned left. Default 1. */
  textColumns?: number;
  /** A table that is too wide may go on in another, after at least so many columns. */
  breaksAfter?: number;
  groups: { heading?: string; rows: Row[] }[];
  /** How to read it. */
  caption: Sentence[];
  /** What must go with it wherever it is shown alone. */
  caveats: Caveat[];
}

export interface Caveat {
  /** That of a warning. */
  code?: string;
  message: string;
  /** The message with its counts. */
  sentence?: Sentence;
}

export interface Section {
  title: string;
  /** The finding in one sentence, and what it rests on. */
  finding?: { headline: string; evidence: Sentence[]; verdicts: string[] };
  caveats: Caveat[];
  notes: Sentence[];
  tables: Table[];
}

/** What the user says of the experiment. */
export interface Experiment {
  title?: string;
  note?: string;
}

export const experimentOf = ({ title, note }: Experiment): Experiment => ({ title, note });

export interface Document {
  title: string;
  experiment?: Experiment;
  sections: Section[];
}

export const figure = (value: number | null, show: (value: number) => string = share, marked?: boolean): Figure =>
  value === null ? { text: "n/a" } : { text: show(value), value, marked };
export const counted = (value: number, pairs?: Pairs): Figure => ({ ...tally(value, pairs), value });
export const outOf = (count: number, all: number, pairs?: Pairs): Figure => ({
  ...tally(count, pairs, all),
  value: count,
  parts: { "out of": all },
});

export const ends = (interval?: [number, number]): Figure["parts"] =>
  interval && { low: interval[0], high: interval[1] };
export const ranged = (interval: [number, number], show: (interval: [number, number]) => string = range): Figure => ({
  text: show(interval),
  parts: ends(interval),
});

export const plainRows = (rows: Value[][]): Table["groups"] => [{ rows: rows.map((values) => ({ values })) }];
export const caveatsFrom = (sentences: (Sentence | false | undefined)[]): Caveat[] =>
  sentences.flatMap((sentence) => (sentence ? { message: textOf(sentence), sentence } : []));

export const valueText = (value: Value) =>
  typeof value === "string"
    ? value
    : value.text + (value.marked ? "*" : "") + (value.basis ? ` [${value.basis.brief}]` : "");
export const caveatText = ({ code, message }: Caveat) => (code ? `Warning (${code}): ${message}` : message);

/** The row's values, with its note in brackets. */
export const withNote = ({ values: [first = "", ...rest], note }: Row): Value[] => [
  note ? `${valueText(first)} (${note})` : first,
  ...rest,
];

/** Those of a table's caveats that its section has not given already. */
export const ownCaveats = (table: Table, { caveats }: Pick<Section, "caveats">) =>
  table.caveats.filter(({ message }) => !caveats.some((given) => given.message === message));

export const allCaveats = (section: Section): Caveat[] => [
  ...section.caveats,
  ...new Map(section.tables.flatMap((table) => ownCaveats(table, section)).map((one) => [one.message, one])).values(),
];

/** The section with nothing in it that a terminal obeys, and no line break but those of its tables' headings. */
export const safeSection = ({ title, finding, caveats, notes, tables }: Section): Section => ({
  ...inOneLines({ title, finding, caveats, notes }),
  tables: tables.map((table) => ({ ...inOneLines(table), head: table.head.map(terminalSafe) })),
});

export const safeForLines = ({ title, experiment, sections }: Document): Document => ({
  ...inOneLines({ title, experiment }),
  sections: sections.map(safeSection),
});
