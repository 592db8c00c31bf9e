import { folded } from "./choice-answers.js";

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
