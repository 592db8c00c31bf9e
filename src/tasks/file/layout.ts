export type Role = "id" | "question" | "answer" | "context" | "options" | "reasoning" | "chain" | "aliases";

/** What a file does not show by itself. */
export interface Layout {
  /** The column for each role, by name or by number from 1; "" for none. The question and the options may have several, as "a,b,c". Default: found by name, but for `chain`. */
  columns?: Partial<Record<Role, string>>;
  /** What the answers are. `text` is an option's or, with no options, a short text. Default: what fits every row. */
  answers?: "number" | "expression" | "letter" | "text" | "index0" | "index1";
  /** The decimal mark of answers that are stored as text. Default: the one that they show. */
  decimal?: "point" | "comma";
  /** That of a file that is not UTF-8, such as "windows-1250". Default: detected, and named in a notice. */
  encoding?: string;
  /** Leaves out the rows that cannot be read, and lists them in a notice. Default: the first is an error. */
  skipBadRows?: boolean;
}
