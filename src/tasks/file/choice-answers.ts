import type { BadRows } from "./bad-rows.js";
import type { GoldAnswer } from "./gold-answer.js";
import { LETTERS, type Options, PREFIX } from "./options.js";
import { excerpt } from "./table.js";
import { numberIn } from "./written-number.js";

export interface Choice {
  gold: GoldAnswer;
  options: Options;
}

type Reading = keyof typeof READINGS;
/** For each row, the place of the option that a reading picks. */
type Picks = { reading: Reading; places: (number | undefined)[] };

const asWritten = (text: string) => text;
export const folded = (text: string) => text.normalize().toLowerCase().replace(/\s+/g, " ").replace(/\.$/, "");

/** The strictest comparison that finds any option decides. "5" finds "5 kg", but "5 g" must not. */
function placesWithText(answer: string, texts: string[]): number[] {
  for (const spell of /\p{L}/u.test(answer) ? [asWritten, folded] : [asWritten, folded, numberIn]) {
    const wanted = spell(answer);
    const places = wanted ? texts.flatMap((text, place) => (spell(text) === wanted ? place : [])) : [];
    if (places.length > 0) return places;
  }
  return [];
}

function byText(answer: string, { texts }: Options): number | undefined {
  const places = placesWithText(answer, texts);
  return places.length === 1 ? places[0] : undefined;
}

/** "B", "(b)", "Option B" or "B) Paris"; where the file numbers its options, also their numbers. */
function byLabel(answer: string, { texts, labels = [] }: Options): number | undefined {
  const bare = answer.match(/^(?:(?:option|choice|answer)[ _:]*)?[([]?([a-z]|\d+)[)\]]?[.:]?$/i)?.[1];
  const label = (bare ?? answer.match(PREFIX)?.[1] ?? "").toUpperCase();
  const lettered = labels.some((own) => LETTERS.includes(own));
  const place = (labels.includes(label) || lettered ? labels : LETTERS).indexOf(label);
  const text = texts[place];
  return text && (bare || folded(answer.replace(PREFIX, "")) === folded(text)) ? place : undefined;
}

function byIndex(start: number) {
  return (answer: string, { texts }: Options) => {
    const place = /^\d+([.,]00?)?(e\+?0+)?$/i.test(answer) ? Number.parseInt(answer, 10) - start : -1;
    return place in texts ? place : undefined;
  };
}

const READINGS = {
  letter: { pick: byLabel, means: "an option's letter" },
  text: { pick: byText, means: "an option's text" },
  index0: { pick: byIndex(0), means: "an index from 0" },
  index1: { pick: byIndex(1), means: "an index from 1" },
};

const fits = ({ places }: Picks) => places.filter((place) => place !== undefined).length;

/** Each reading that could be meant, or failing that the one that fits most rows. */
function plausible(all: Picks[], rows: number): Picks[] {
  const whole = all.filter((picks) => fits(picks) === rows);
  const [first] = whole;
  if (!first) return all.toSorted((one, other) => fits(other) - fits(one)).slice(0, 1);
  // The file's own numbering of its options leaves no doubt about where an index starts.
  if (first.reading === "letter") return whole.filter(({ reading }) => !reading.startsWith("index"));
  // One slip among texts such as "2" and "3" must not turn them all into indexes.
  return all.filter((picks) => whole.includes(picks) || (picks.reading === "text" && fits(picks) > rows / 2));
}

function refuseDoubt(choices: Choice[], candidates: Picks[]): void {
  for (const [row, { gold }] of choices.entries()) {
    const fitting = candidates.filter(({ places }) => places[row] !== undefined);
    if (fitting.every(({ places }) => places[row] === fitting[0]?.places[row])) continue;
    const meanings = fitting.map(({ reading, places }) => `${READINGS[reading].means} (${LETTERS[places[row] ?? 0]})`);
    throw gold.field.error(
      `${excerpt(gold.text)} could be ${meanings.join(" or ")}`,
      `Say which with ${fitting.map(({ reading }) => `--answers ${reading}`).join(" or ")}.`,
    );
  }
}

function misfit({ gold: { field, text }, options: { texts } }: Choice, reading: Reading | undefined) {
  if (placesWithText(text, texts).length > 1 && (reading ?? "text") === "text")
    return field.error(`${excerpt(text)} is the text of more than one option`, "Make the options differ.");
  const tried = reading ? READINGS[reading].means : "a letter, a text or an index";
  return field.error(
    `${excerpt(text)}, read as ${tried}, is none of the ${texts.length} options`,
    "Mend it, or say what the answers are with --answers letter, text, index0 or index1.",
  );
}

/** Whether the gold answer is the letter or the text of one of the options. */
export const namesAnOption = (gold: string, options: Options) =>
  (byLabel(gold, options) ?? byText(gold, options)) !== undefined;

/** One reading holds for the whole file: a row alone cannot show whether its "2" counts from 0 or 1. */
export function choiceAnswers<T extends Choice>(choices: T[], given: Reading | undefined, bad: BadRows): [T, string][] {
  const all = (given ? [given] : (Object.keys(READINGS) as Reading[])).map((reading) => ({
    reading,
    places: choices.map(({ gold, options }) => READINGS[reading].pick(gold.text, options)),
  }));
  const candidates = plausible(all, choices.length);
  refuseDoubt(choices, candidates);
  const [best] = candidates.toSorted((one, other) => fits(other) - fits(one));
  const answered = bad.keep(choices, (choice, row): [T, string] => {
    const letter = LETTERS[best?.places[row] ?? -1];
    if (letter) return [choice, letter];
    throw misfit(choice, best && fits(best) > 0 ? best.reading : given);
  });
  if (answered.length === choices.length) return answered;
  // A bad row may have hidden that the others can be read in two ways.
  return choiceAnswers(
    answered.map(([choice]) => choice),
    given,
    bad,
  );
}
