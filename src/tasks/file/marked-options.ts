// Options that a file marks as right or wrong. It lists the right one first, so they are shuffled.
import { type Random, randomFor } from "../../base/random.js";
import type { GoldAnswer } from "./gold-answer.js";
import { unpacked } from "./literal.js";
import { checkOptionCount, LETTERS } from "./options.js";
import { excerpt, type Field, Struct, type Value } from "./table.js";
import { usualOrder } from "./truth-answers.js";

export interface Marked {
  right: string;
  wrong: string[];
}

/** As {"Tuesday": 1, "Friday": 0}, or as two lists. */
function scoredOptions(field: Field): [string, Value][] {
  const scores = unpacked(field.cell);
  if (!(scores instanceof Struct))
    throw field.error("there are no options with scores", 'Write them like {"Tuesday": 1, "Friday": 0}.');
  const [choices, labels] = [scores.get("choices"), scores.get("labels")];
  if (!Array.isArray(choices) || !Array.isArray(labels)) return [...scores];
  return choices.map((choice, at) => [field.text(choice), labels[at] ?? null]);
}

export function readScores(field: Field): Marked {
  const scored = scoredOptions(field).map(([text, cell]) => {
    const score = Number.parseFloat(field.text(cell).replace("True", "1").replace("False", "0"));
    if (Number.isNaN(score)) throw field.error(`the score of ${excerpt(text)} is not a number`, "Write 1 or 0.");
    return { text: field.text(text), score };
  });
  const best = Math.max(...scored.map(({ score }) => score));
  const [right, ...tied] = scored.filter(({ score }) => score === best);
  if (!right || tied.length > 0)
    throw field.error(
      `${right ? tied.length + 1 : "no"} options have the highest score`,
      "docot scores one; keep one.",
    );
  return { right: right.text, wrong: scored.filter((option) => option !== right).map(({ text }) => text) };
}

/** A column named in the plural lists several, as TruthfulQA's "Incorrect Answers" does. */
function textsIn(field: Field): string[] {
  if (!/s$/i.test(field.column) && !Array.isArray(field.cell)) return [field.text()];
  const list = unpacked(field.cell);
  return Array.isArray(list) ? list.map((part) => field.text(part)) : field.text().split(/\s*(?:[;\n]| \| )\s*/);
}

export function readDistractors(gold: GoldAnswer, distractors: Field[]): Marked {
  const [right = gold.text] = textsIn(gold.field);
  return { right, wrong: distractors.flatMap(textsIn) };
}

const REFERS_TO_OTHERS = /^(all|none|both|neither) of (the above|these)\b/i;

/** Which item a shuffle is for. */
export interface Shuffle {
  seed: number;
  file: string;
  /** From 0. */
  row: number;
}

function mixed<T>(entries: T[], random: Random): T[] {
  const result: T[] = [];
  for (const entry of entries) result.splice(random.below(result.length + 1), 0, entry);
  return result;
}

/** Of every four rows with four options, one has the right option in each place, so even a few items are balanced. */
function rightPlace(count: number, { seed, file, row }: Shuffle): number {
  const places = Array.from({ length: count }, (_, place) => place);
  return mixed(places, randomFor(seed, file, String(Math.floor(row / count)), "right option"))[row % count] ?? 0;
}

export function shuffled({ right, wrong }: Marked, shuffle: Shuffle, field: Field) {
  if (wrong.includes(right))
    throw field.error(`${excerpt(right)} is given as both right and wrong`, "Make the options differ.");
  const texts = [...new Set([right, ...wrong])].filter(Boolean);
  checkOptionCount(right ? texts : [], field);
  const last = texts.filter((text) => REFERS_TO_OTHERS.test(text));
  const others = texts.filter((text) => text !== right && !last.includes(text));
  const first = mixed(others, randomFor(shuffle.seed, shuffle.file, String(shuffle.row), "options"));
  if (!last.includes(right)) first.splice(rightPlace(others.length + 1, shuffle), 0, right);
  const options = [...(usualOrder(texts) ?? [...first, ...last.sort()])];
  return { options, answer: LETTERS[options.indexOf(right)] ?? "" };
}
