import type { Random } from "../../base/random.js";
import type { Item } from "../item.js";
import { type Equality, isAmong, spellingsOf } from "./format.js";

/** A name is a poor hint for "when", and a word for a number. */
const shapeOf = ({ question, answer }: Item) =>
  `${question.match(/\b(?:who|when|where|how)\b/i)?.[0].toLowerCase()} ${/\d/.test(answer)}`;

const DRAWS = 8;

/** Draws the gold answer of another item, as a wrong answer that looks like a right one. */
export function otherAnswers(items: Item[], equal?: Equality): (item: Item, random: Random) => string | undefined {
  const pools = new Map<string | undefined, string[]>();
  function poolOf(shape?: string): string[] {
    const fits = (item: Item) => shape === undefined || shapeOf(item) === shape;
    // Sorted, so that a hint does not depend on the order of the rows.
    const pool = pools.get(shape) ?? [...new Set(items.filter(fits).map(({ answer }) => answer))].sort();
    pools.set(shape, pool);
    return pool;
  }
  return (item, random) => {
    const isWrong = (answer: string) => !isAmong(answer, spellingsOf(item), equal);
    for (const shape of [shapeOf(item), undefined]) {
      const pool = poolOf(shape);
      const drawn = pool.length > 0 && Array.from({ length: DRAWS }, () => random.pick(pool)).find(isWrong);
      if (drawn) return drawn;
    }
    return poolOf().find(isWrong);
  };
}
