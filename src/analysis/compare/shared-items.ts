import type { Entry } from "./entries.js";

/** Of items whose wording cannot be compared, this share must have the same gold answer for their ids to be trusted. */
const AGREEING_GOLD_ANSWERS = 0.9;

/** An id alone does not make two items the same: with another seed, item 1 is another sum. */
export function sharedItems(first: Entry, second: Entry): string[] {
  const sameId = [...first.cell.items].flatMap(([item, one]) => {
    const other = second.cell.items.get(item);
    if (!other) return [];
    const sameWording = one.guessed || other.guessed ? undefined : one.content === other.content;
    return [{ item, sameGoldAnswer: one.gold === other.gold, sameWording }];
  });
  const unworded = sameId.filter(({ sameWording }) => sameWording === undefined);
  const trustIds =
    unworded.filter(({ sameGoldAnswer }) => sameGoldAnswer).length >= AGREEING_GOLD_ANSWERS * unworded.length;
  return sameId
    .filter(({ sameGoldAnswer, sameWording }) => sameGoldAnswer && (sameWording ?? trustIds))
    .map(({ item }) => item);
}

export function sharedByAll([first, ...others]: Entry[]): string[] {
  if (!first) return [];
  const shared = others.map((other) => new Set(sharedItems(first, other)));
  return [...first.cell.items.keys()].filter((item) => shared.every((items) => items.has(item)));
}
