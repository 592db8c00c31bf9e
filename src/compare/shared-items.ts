import type { Entry } from "./entries.js";

/** An id alone does not make two items the same: with another seed, item 1 is another sum. */
export function sharedItems(first: Entry, second: Entry): string[] {
  const sameId = [...first.cell.items].flatMap(([item, one]) => {
    const other = second.cell.items.get(item);
    return other ? [{ item, sameGold: one.gold === other.gold, sameWording: one.content === other.content }] : [];
  });
  // An import may know a question only from its prompt, or not at all. Its gold answers must then all agree.
  const trustIds = [first, second].some(({ run }) => run.manifest.imported) && sameId.every(({ sameGold }) => sameGold);
  const isKnown = (item: string) => first.cell.items.get(item)?.content !== undefined;
  return sameId
    .filter(({ item, sameGold, sameWording }) => trustIds || (sameGold && sameWording && isKnown(item)))
    .map(({ item }) => item);
}

export function sharedByAll([first, ...others]: Entry[]): string[] {
  if (!first) return [];
  const shared = others.map((other) => new Set(sharedItems(first, other)));
  return [...first.cell.items.keys()].filter((item) => shared.every((items) => items.has(item)));
}
