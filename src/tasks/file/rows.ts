// A row on its way to an item.
import { DocotError } from "../../base/errors.js";
import type { AnswerFormat } from "../formats/format.js";
import type { Item } from "../item.js";
import type { BadRows } from "./bad-rows.js";
import type { Columns } from "./columns.js";
import type { GoldAnswer } from "./gold-answer.js";
import type { Layout } from "./layout.js";
import type { Struct, Table } from "./table.js";

/** A row with all but its answer and options read. */
export interface Unanswered {
  row: Struct;
  item: Omit<Item, "answer">;
}

export interface AnswerKind {
  /** Of items without options. */
  format?: AnswerFormat;
  /** The options that every item was given, if the answers are a few words that repeat. */
  labels?: string[];
}

export interface Source {
  table: Table;
  columns: Columns;
  layout: Layout;
  bad: BadRows;
  seed: number;
  /** That of the items, when these rows are their demonstrations. */
  like?: AnswerKind;
}

export type Row = Unanswered & { gold: GoldAnswer };
export interface Answered extends AnswerKind {
  items: Item[];
  /** The options were put in an order that the seed decides. */
  shuffled?: boolean;
}

export const NAME_THE_OPTIONS = "Name the options' columns with --column options=a,b,c";

export const misfitFlag = ({ table, layout }: Source, problem: string, remedy: string) =>
  new DocotError(`${table.path} ${problem}, which --answers ${layout.answers} does not fit.`, remedy);

export function itemOf({ item, gold }: Row, answered: Pick<Item, "answer"> & Partial<Item>): Item {
  return item.reasoning || !gold.steps ? { ...item, ...answered } : { ...item, ...answered, reasoning: gold.steps };
}
