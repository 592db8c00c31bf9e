import { nearest } from "../../base/nearest.js";
import { folded } from "./choice-answers.js";
import type { Row } from "./rows.js";

const FOLIO_OPTIONS = ["True", "False", "Uncertain"];
const OPTION_SETS = [
  ["True", "False"],
  ["Yes", "No"],
  ["True", "False", "Unknown"],
  FOLIO_OPTIONS,
  ["Yes", "No", "Maybe"],
  ["Yes", "No", "Unknown"],
];

export const askAbout = (conclusion: string) =>
  `Based on the above information, is the following statement true, false, or uncertain? ${conclusion}`;

/** Yes and No in their usual order, if the options are just such words. */
export const usualOrder = (texts: string[]) =>
  OPTION_SETS.find((set) => set.length === texts.length && set.every((word) => texts.includes(word)));

/** If most answers are words such as true or yes, the options that they imply, and each answer's place among those. */
export function truthOptions(golds: string[], folio: boolean): { options: string[]; indexes: number[] } | undefined {
  const words = golds.map(folded).map((word) => (folio && word === "unknown" ? "uncertain" : word));
  const [best] = (folio ? [FOLIO_OPTIONS] : OPTION_SETS)
    .map((options) => {
      const known = options.map(folded);
      const indexes = words.map((word) => known.indexOf(word));
      return { options, indexes, fits: indexes.filter((index) => index >= 0).length };
    })
    .sort((one, other) => other.fits - one.fits);
  return best && best.fits >= golds.length / 2 ? best : undefined;
}

/**
 * The one other answer that stands among words such as yes and no, if it is a label too, as "Unclear" is: it repeats, or
 * its question offers it. A misspelling, a number or a mark for a missing value is not.
 */
export function furtherLabel(strays: Row[]): string | undefined {
  const [first] = strays;
  const word = folded(first?.gold.text ?? "");
  if (!first || strays.some(({ gold }) => folded(gold.text) !== word)) return undefined;
  const isSlip =
    !/^\p{L}{3}[\p{L} '’-]*$/u.test(word) || /^(nan|null)$/.test(word) || nearest(word, ["yes", "no", "true", "false"]);
  const isMeant = strays.length > 1 || folded(first.item.question).includes(word);
  return isMeant && !isSlip ? first.gold.text.replace(/\.$/, "") : undefined;
}
