import type { Chunk } from "../data.js";
import { element } from "./dom.js";
import type { Row } from "./store.js";

export interface Search {
  /** The query names the row's item. */
  named(row: Row): boolean;
  /** The row holds the query's text. */
  holds(row: Row): boolean;
  /** What to highlight. */
  pattern?: RegExp;
}

/** An item is named by its id, or else by the number that ends its id, as 17 does "test-17". */
function itemNamed(name: string, rows: Row[]): Search["named"] {
  const exactly = ({ item }: Row) => item.id === name || item.name === name;
  return rows.some(exactly) ? exactly : ({ item }) => item.id.match(/0*(\d+)$/)?.[1] === name;
}

/** Looks at each distinct line once, however many prompts hold it. A search has no line break, so none is missed. */
function textSearch(text: string): Omit<Search, "named"> {
  const pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
  const hits = new Map<Chunk, boolean[]>();
  function holds({ chunk, item, before, after }: Row): boolean {
    const lines = hits.get(chunk) ?? chunk.lines.map((line) => pattern.test(line));
    hits.set(chunk, lines);
    const texts = [item.question, before?.reply, after.reply, before?.prompt, after.prompt];
    const words = [item.id, item.gold, before?.answer, after.answer, before?.reason, after.reason];
    return (
      words.some((word) => word && pattern.test(word)) || texts.some((text) => text?.some((place) => lines[place]))
    );
  }
  return { holds, pattern };
}

/** "17" may be an item or an answer, so it finds both. "item 17" finds the item alone, and quotation marks the text. */
export function searchFor(query: string, rows: Row[]): Search {
  if (query === "") return { named: () => false, holds: () => true };
  const named = itemNamed(query.replace(/^(item\s+|#)/i, ""), rows);
  if (/^(item\s|#)/i.test(query) && rows.some(named)) return { named, holds: () => false };
  return { named, ...textSearch(query.replace(/^"(.+)"$/, "$1")) };
}

/** A match may run over several nodes, as where it crosses a marked difference. Each gets its piece of it. */
function markIn(part: Element, pattern: RegExp): void {
  const matches = [...part.textContent.matchAll(new RegExp(pattern, "gi"))];
  const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
  const texts: Text[] = [];
  while (walker.nextNode()) texts.push(walker.currentNode as Text);
  let start = 0;
  for (const text of texts) {
    const { data } = text;
    const cuts = matches
      .filter(({ index, 0: found }) => index < start + data.length && index + found.length > start)
      .flatMap(({ index, 0: found }) => [Math.max(0, index - start), index + found.length - start]);
    const pieces = [0, ...cuts].map((from, place) => data.slice(from, cuts[place]));
    if (cuts.length > 0)
      text.replaceWith(...pieces.map((piece, place) => (place % 2 ? element("mark", "", piece) : piece)));
    start += data.length;
  }
}

export function highlight(root: HTMLElement, pattern: RegExp | undefined): HTMLElement {
  if (pattern) for (const part of root.querySelectorAll("pre, .question, .answer, .gold")) markIn(part, pattern);
  return root;
}
