import { digitsFromRight } from "../../tasks/generated/places.js";
import { checkColumn } from "./column.js";
import { type Fault, noSteps, type Operands, type StepCheck, wrong } from "./grade.js";
import { namedPlace, PLACE_NAME } from "./place-names.js";
import { DIGIT_WORDS, type Sentence } from "./sentences.js";

interface Step {
  text: string;
  place: number | undefined;
  numbered: boolean;
}

const SUM = /\d[^+]{0,60}\+[^+]{0,60}?\d|\d and \d/;
const SUM_IN_WORDS = new RegExp(`\\b(?:${DIGIT_WORDS.join("|")}) (?:and|\\+) (?:${DIGIT_WORDS.join("|")})\\b`);
const SPLITS_TOTAL = /^= 1\d\b\D*\bwrite\D* \d\b\D*\bcarry[a-z ]* 1(?!.*(?:carr|\d))/;
const WRITING_OR_CARRYING = /\b(?:write|carry)\b/;

/** The place that a sentence is about, as opposed to one that a carry goes to or comes from. */
function heading(text: string): number | undefined {
  const at = text.search(PLACE_NAME);
  return at < 0 || /\d|carr|from/.test(text.slice(0, at)) ? undefined : namedPlace(text);
}

function startsStep({ text, numbered }: Sentence, place: number | undefined, step: Step): boolean {
  if (place !== undefined && place !== step.place) return true;
  if (numbered) {
    const finishesStep = /^(?:we )?(?:write|carry)\b(?!.*(?:carried|[+=]))/.test(text);
    return !finishesStep || WRITING_OR_CARRYING.test(step.text.slice(-200));
  }
  if (step.numbered || step.place !== undefined || !SUM.test(text)) return false;
  return !/^\D*carr.*= /.test(text) || (text.match(/\+/g)?.length ?? 0) > 1;
}

function stepsOf(sentences: Sentence[]): Step[] {
  const steps: Step[] = [];
  for (const sentence of sentences) {
    const place = heading(sentence.text);
    const step = steps.at(-1);
    if (!step || startsStep(sentence, place, step)) steps.push({ ...sentence, place });
    else step.text += `. ${sentence.text}`;
  }
  const withNumbers = steps.filter(({ text }) => /\d/.test(text) || SUM_IN_WORDS.test(text));
  const leftToRight = withNumbers.every(({ place }, index) => place === withNumbers.length - 1 - index);
  return leftToRight ? withNumbers.reverse() : withNumbers;
}

/** A last column may keep its whole total. Once it is split into digit and carry, the carry needs a step too. */
function endsOnCarry(sentences: Sentence[]): boolean {
  const text = sentences.map((sentence) => sentence.text).join(". ");
  return SPLITS_TOTAL.test(text.slice(text.lastIndexOf("=")));
}

/** Column addition. Steps are matched to columns by their order, since a misnamed place harms no sum. */
export function checkColumns(sentences: Sentence[], operands: Operands): StepCheck {
  const steps = stepsOf(sentences);
  if (!steps.some(({ text }) => SUM.test(text))) return noSteps();
  const [upper = [], lower = []] = operands.map(digitsFromRight);
  const width = Math.max(upper.length, lower.length);
  let carry = 0;
  let doubt: Fault | undefined;
  for (const [place, step] of steps.entries()) {
    const digits = [upper[place] ?? 0, lower[place] ?? 0] as const;
    const column = { place, digits, carry, last: place >= width - 1, beyond: place >= width };
    carry = Math.floor((digits[0] + digits[1] + carry) / 10);
    // What could not be read may not have been a column, so after it only a step's heading tells where it belongs.
    if (doubt && step.place !== place) continue;
    const fault = checkColumn(step.text, column);
    if (fault?.grade === "wrong") return fault;
    doubt ??= fault;
  }
  if (doubt) return doubt;
  if (steps.length < width) return wrong(`only ${steps.length} of ${width} places are added`);
  if (steps.length === width && endsOnCarry(sentences)) return wrong("the last carry is never written");
  return { grade: "right" };
}
