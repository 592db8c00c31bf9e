import { folded } from "./choice-answers.js";
import type { GoldAnswer } from "./gold-answer.js";
import { LETTERS } from "./options.js";
import { excerpt } from "./table.js";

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

/** If most answers are words such as true or yes, the options that they imply, and each answer's letter among those. */
export function truthAnswers(
  golds: GoldAnswer[],
  folio: boolean,
): { options: string[]; answers: string[] } | undefined {
  const words = golds.map(({ text }) => folded(text)).map((word) => (folio && word === "unknown" ? "uncertain" : word));
  const [best] = (folio ? [FOLIO_OPTIONS] : OPTION_SETS)
    .map((options) => {
      const known = options.map(folded);
      const answers = words.map((word) => LETTERS[known.indexOf(word)] ?? "");
      return { options, answers, fits: answers.filter(Boolean).length };
    })
    .sort((one, other) => other.fits - one.fits);
  if (!best || best.fits < golds.length / 2) return undefined;
  const misfit = golds[best.answers.indexOf("")];
  if (!misfit) return best;
  throw misfit.field.error(
    `${excerpt(misfit.text)} is none of ${best.options.join(", ")}, as other answers are`,
    "Write all answers one way, or give each item its options.",
  );
}
