export type Role = "id" | "question" | "answer" | "context" | "options" | "reasoning";

/** What a file does not show by itself. */
export interface Layout {
  /** The column for each role; "" for none. Options may have several, as "a,b,c". Default: found by name. */
  columns?: Partial<Record<Role, string>>;
  /** What the answers are. Default: the one reading that fits every row. */
  answers?: "number" | "letter" | "text" | "index0" | "index1";
  /** The decimal mark of answers that are stored as text. Default: the one that they show. */
  decimal?: "point" | "comma";
  /** That of a file that is not UTF-8, such as "windows-1250". Default: detected, and named in a notice. */
  encoding?: string;
}
