// "25%" and "70/9 ≈ 7.78" each state a value in two forms. The reader takes the first, but a gold answer may be in the other.
import { hundredthOf } from "./fractions.js";
import { quantitiesIn } from "./numbers.js";
import type { Reading } from "./read.js";

const statedIn = ({ sentences, statements }: Reading) => sentences[statements.at(-1)?.last ?? -1]?.text ?? "";

/** The 7.78 of "70/9 ≈ 7.78". */
export function roundedValue(reading: Reading): string | undefined {
  const [, rounded = ""] = statedIn(reading).match(/[\d)⟧π] ?≈ ?([^≈=]*)$/) ?? [];
  const [quantity] = quantitiesIn(rounded);
  return (quantity?.start === 0 && quantity.value) || undefined;
}

/** The 0.25 of an answer of 25 that was stated as "25%". */
export function shareOf(answer: string, reading: Reading): string | undefined {
  const text = statedIn(reading);
  const stated = quantitiesIn(text).findLast(({ value }) => value === answer);
  return stated && /^ ?(?:%|percent\b)/.test(text.slice(stated.end)) ? hundredthOf(answer) : undefined;
}
