// What the page carries for its script. This file is compiled for both Node and the browser.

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
  /** The place in `trials` of the one that it is compared with. */
  baseline?: number;
  /** The analysis decides these, so the script counts as it does. */
  views: string[];
}

export interface PageItem {
  id: string;
  /** With its sample. */
  name: string;
  question: Text;
  options?: string[];
  gold: string;
  trials: PageTrial[];
}

/** Some items of one cell. The page holds it as JSON, gzipped, in base 64. */
export interface Chunk {
  lines: string[];
  items: PageItem[];
}

export interface PageCell {
  name: string;
  /** Its name in an address. Its place will not do: that moves when the page is written again with more models. */
  key: string;
  arms: { arm: string; baseline?: string }[];
}

/** An empty cell or arm stands for all of them. */
export const itemsLink = (cell: number | "", arm: string, view = "changed", item?: string) =>
  `#items?${new URLSearchParams({ cell: String(cell), arm, view, ...(item && { search: `item ${item}` }) })}`;
