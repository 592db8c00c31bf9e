import { numbersIn } from "../../tasks/answers/numbers.js";
import { checkAddition } from "./addition.js";
import { type StepCheck, unreadable } from "./grade.js";
import { checkMultiplication } from "./multiplication.js";
import { splitReply } from "./reasoning.js";
import { sentencesOf } from "./sentences.js";

export type { StepCheck };

const CHECKERS = new Map(Object.entries({ addition: checkAddition, multiplication: checkMultiplication }));

// Far beyond any product of two operands; converting such a number would take quadratic time.
const MOST_DIGITS = 10_000;
const ENDLESS_NUMBER = new RegExp(String.raw`(?<![\d,])[\d,]{${MOST_DIGITS}}`);

/** Grades the steps of a whole `cot` reply, whatever its answer. Only arithmetic tasks have a grade. */
export function checkSteps(task: string, question: string, reply: string): StepCheck | undefined {
  const check = CHECKERS.get(task.match(/^(\w+):[1-9]\d*$/)?.[1] ?? "");
  if (!check) return undefined;
  const [first = "", second = "", ...others] = numbersIn(question);
  if (others.length > 0 || !/^\d+ \d+$/.test(`${first} ${second}`)) {
    return unreadable("the question does not hold two operands");
  }
  const operands = [BigInt(first), BigInt(second)] as const;
  const endless = reply.length < MOST_DIGITS ? -1 : reply.search(ENDLESS_NUMBER);
  const parts = splitReply(sentencesOf(endless < 0 ? reply : reply.slice(0, endless)), operands);
  if (endless >= 0 && parts.answer.length === 0) return unreadable("a number in the steps never ends");
  return check(parts, operands);
}
