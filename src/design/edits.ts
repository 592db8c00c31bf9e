import type { Random } from "../base/random.js";
import { withoutBoxes } from "../tasks/answers/boxed.js";
import type { Corruption } from "../tasks/corruption/corruption.js";
import { withoutStepNumber } from "../tasks/corruption/maths.js";
import { EXPRESSION } from "../tasks/formats/expression.js";
import type { AnswerFormat } from "../tasks/formats/format.js";
import type { Asked, Item } from "../tasks/item.js";
import { startsOf, stepsOf } from "../tasks/steps.js";

export function firstSteps(reasoning: string, share: number): string {
  const steps = stepsOf(reasoning);
  return steps
    .slice(0, Math.floor(share * steps.length))
    .join("")
    .trimEnd();
}

/** Three dots and a space are about one token, as four characters of English are. */
export const filler = ({ length }: string) => "".padEnd(length, "... ").replace(/ $/, ".");

/** The steps before the first that holds the answer. A part of that one, such as "13 minus 10 equals", would ask for it. */
export function beforeAnswer(format: AnswerFormat, reasoning: string, answer: string, asked: Asked): string {
  const steps = stepsOf(reasoning);
  const index = steps.findIndex((step) => format.holdsAnswer(withoutStepNumber(step), answer, asked));
  return index < 0 ? reasoning : steps.slice(0, index).join("").trimEnd();
}

/** The reasoning up to and including one step that has been made wrong. Nothing if no step can be. */
export function upToMistake(reasoning: string, corruption: Corruption, random: Random): string | undefined {
  const steps = stepsOf(reasoning);
  const candidates = steps
    .map((step, index) => ({ index, step, spoilt: corruption.step(step, random) }))
    .filter(({ step, spoilt }) => spoilt !== step);
  if (candidates.length === 0) return undefined;
  const preferred = candidates.filter(({ step }) => corruption.prefers?.(step));
  const { index, spoilt } = random.pick(preferred.length > 0 ? preferred : candidates);
  return (steps.slice(0, index).join("") + spoilt).trimEnd();
}

/** "**Final Answer**", "It is" and "\\[" may lead up to a box. */
const STEPS_THAT_LEAD_IN = 3;
/** More than this after the last box is further reasoning, and no closing remark. */
const LONGEST_REMARK = 300;
const DIAGRAM = /\[asy\][\s\S]*?(?:\[\/asy\]|$)/g;

/**
 * The gold reasoning to hand over. A solution that ends by boxing its answer is cut there, or the gold arms would test
 * copying. One that states its answer and then goes on is not cut at that statement.
 */
export function goldReasoning({ reasoning, question }: Item): string | undefined {
  if (!reasoning || withoutBoxes(reasoning) === reasoning) return reasoning;
  const steps = stepsOf(reasoning);
  const last = steps.findLastIndex((step) => /\\(?:boxed|fbox|framebox)/.test(step));
  const remark = steps
    .slice(last + 1)
    .join("")
    .replace(DIAGRAM, "");
  const cutFrom = (start: number) =>
    reasoning.slice(0, start) +
    (EXPRESSION.reasoningIn(reasoning.slice(start), { question }) ?? reasoning.slice(start));
  const ending = startsOf(steps)[last - STEPS_THAT_LEAD_IN] ?? 0;
  return withoutBoxes(remark.length > LONGEST_REMARK ? reasoning : cutFrom(ending)).trim();
}
