import type { Chunk } from "../data.js";
import { element } from "./dom.js";
import type { Row } from "./store.js";

export interface Search {
  matches(row: Row): boolean;
  /** What to highlight. Missing if the search is for an item, or for nothing. */
  pattern?: RegExp;
  /** Set if the query names an item. */
  item?: string;
}

/** The items that a query names: by id, or else by the number that ends their id, as 17 does "test-17". */
function idsNamed(query: string, rows: Row[]): Set<string> {
  const name = query.replace(/^(item\s+|#)/i, "");
  const ids = new Set(rows.map(({ item }) => item.id));
  if (ids.has(query) || ids.has(name)) return new Set([ids.has(query) ? query : name]);
  return new Set([...ids].filter((id) => id.match(/0*(\d+)$/)?.[1] === name));
}

/** Looks at each distinct line once, however many prompts hold it. A search has no line break, so none is missed. */
function textSearch(text: string): Search {
  const pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
  const hits = new Map<Chunk, boolean[]>();
  function matches({ chunk, item, before, after }: Row): boolean {
    const lines = hits.get(chunk) ?? chunk.lines.map((line) => pattern.test(line));
    hits.set(chunk, lines);
    const texts = [item.question, before.reply, after.reply, before.prompt, after.prompt];
    const words = [item.id, before.answer, after.answer, before.reason, after.reason];
    return (
      words.some((word) => word && pattern.test(word)) || texts.some((text) => text?.some((place) => lines[place]))
    );
  }
  return { matches, pattern };
}

/** Quotation marks ask for text, even if an item has that id. */
export function searchFor(query: string, rows: Row[]): Search {
  if (query === "") return { matches: () => true };
  const quoted = query.match(/^"(.+)"$/)?.[1];
  const ids = quoted ? new Set() : idsNamed(query, rows);
  return ids.size > 0 ? { matches: ({ item }) => ids.has(item.id), item: query } : textSearch(quoted ?? query);
}

export function highlight(root: HTMLElement, pattern: RegExp | undefined): HTMLElement {
  if (!pattern) return root;
  const texts: Text[] = [];
  for (const part of root.querySelectorAll("pre, .question, .answer")) {
    const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) texts.push(walker.currentNode as Text);
  }
  const splitter = new RegExp(`(${pattern.source})`, "i");
  for (const text of texts)
    text.replaceWith(...text.data.split(splitter).map((part, index) => (index % 2 ? element("mark", "", part) : part)));
  return root;
}
