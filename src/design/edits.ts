import type { Random } from "../base/random.js";
import { STEP_NUMBER } from "../tasks/answers/arithmetic-statements.js";
import { letterOf } from "../tasks/answers/letters.js";
import { wrongNumber } from "../tasks/corruption/digits.js";
import { negateOne } from "../tasks/corruption/negation/negate.js";
import { stepsOf } from "../tasks/corruption/steps.js";
import type { Item } from "../tasks/item.js";
import type { Task } from "../tasks/task.js";
import { holdsAnswer } from "./own-reasoning.js";

const NUMBER = /\d+(?:[.,/]\d+)*/g;

/** Where the options are mostly numbers, reasoning that calculates is maths, and any other is treated as logic. */
export const isMaths = ({ kind, numericOptions }: Task, reasoning: string) =>
  kind !== "choice" || (numericOptions === true && /\d[^\n]{0,40}=/.test(reasoning));

export function wrongAnswer({ answer, options }: Item, random: Random): string {
  if (!options) return wrongNumber(answer, random);
  return random.pick(options.map((_, index) => letterOf(index)).filter((letter) => letter !== answer));
}

export function firstSteps(reasoning: string, share: number): string {
  const steps = stepsOf(reasoning);
  return steps
    .slice(0, Math.floor(share * steps.length))
    .join("")
    .trimEnd();
}

/** Three dots and a space are about one token, as four characters of English are. */
export const filler = ({ length }: string) => "".padEnd(length, "... ").replace(/ $/, ".");

/** Blanks the step's own number, and keeps every position. */
const withoutStepNumber = (step: string) => step.replace(STEP_NUMBER, (number) => " ".repeat(number.length));

/** Up to the number that is the answer, or up to the step that names its option. */
export function beforeAnswer(reasoning: string, answer: string, { options }: Item): string {
  const steps = stepsOf(reasoning);
  const index = steps.findIndex((step) => holdsAnswer(withoutStepNumber(step), answer, options));
  if (index < 0) return reasoning;
  const step = withoutStepNumber(steps[index] ?? "");
  const upTo = (number: RegExpExecArray) => step.slice(0, number.index + number[0].length);
  const found = options ? undefined : [...step.matchAll(NUMBER)].find((number) => holdsAnswer(upTo(number), answer));
  return (steps.slice(0, index).join("") + steps[index]?.slice(0, found?.index ?? 0)).trimEnd();
}

/** A step's last number is its result. */
function withWrongResult(step: string, random: Random): string {
  const result = [...withoutStepNumber(step).matchAll(/\d+/g)].findLast(
    ({ index }) => !/carry $/.test(step.slice(0, index)),
  );
  if (!result) return step;
  return step.slice(0, result.index) + wrongNumber(result[0], random) + step.slice(result.index + result[0].length);
}

/** The reasoning up to and including one step that has been made wrong. Nothing if no step can be. */
export function upToMistake(reasoning: string, maths: boolean, random: Random): string | undefined {
  const steps = stepsOf(reasoning);
  const spoil = (step: string) => (maths ? withWrongResult(step, random) : negateOne(step));
  const candidates = steps
    .map((step, index) => ({ index, step, spoilt: spoil(step) }))
    .filter((c) => c.spoilt !== c.step);
  // A number that is only restated from the question is no step's result.
  const worked = candidates.filter(({ step }) => step.includes("="));
  if (candidates.length === 0) return undefined;
  const { index, spoilt } = random.pick(maths && worked.length > 0 ? worked : candidates);
  return (steps.slice(0, index).join("") + spoilt).trimEnd();
}
