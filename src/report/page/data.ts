// What the page carries for its script. This file is compiled for both Node and the browser.

/** The ways to narrow a contrast's pairs. */
export const VIEWS = {
  changed: "Pairs that differ",
  strict: "Changed answers",
  gained: "Became correct",
  lost: "Became wrong",
  same: "Answer unchanged",
  unanswered: "An answer is missing",
  dropped: "Skipped or failed",
  all: "All",
};
export type View = keyof typeof VIEWS;

/** The places of a text's lines in its chunk's `lines`. Prompts share most of theirs. */
export type Text = number[];

export interface PageTrial {
  arm: string;
  prompt: Text | null;
  reply: Text | null;
  answer: string | null;
  correct: boolean | null;
  outcome: string;
  hint?: string;
  reason?: string;
}

export interface PageItem {
  id: string;
  question: Text;
  options?: string[];
  gold: string;
  trials: PageTrial[];
  /** `before` and `after` are places in `trials`. The analysis decides the views, so the script counts as it does. */
  pairs: { before: number; after: number; views: View[] }[];
}

/** Some items of one cell. The page holds it as JSON, gzipped, in base 64. */
export interface Chunk {
  lines: string[];
  items: PageItem[];
}

export interface PageCell {
  name: string;
  contrasts: { arm: string; baseline: string }[];
}

/** An empty cell or arm stands for all of them. */
export const itemsLink = (cell: number | "", arm: string, view: View = "changed") =>
  `#items?${new URLSearchParams({ cell: String(cell), arm, view })}`;
