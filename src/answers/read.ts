import { NUMBER, normaliseNumber, numbersIn } from "./numbers.js";
import { answerStatement, DECORATION } from "./statements.js";

const BOXED = new RegExp(String.raw`\\boxed\{${DECORATION}(${NUMBER}) *\}`, "g");
const RIGHT_SIDE = new RegExp(`=${DECORATION}(${NUMBER})`, "g");
export const STEP_NUMBER = /^[ \t*#>-]*\d{1,3}[.)](?=\**[ \t]+\S)|\bstep \d+/gim;

const lastCapture = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].at(-1)?.[1];

/**
 * The number a reply gives as its answer, or null. It prefers a stated answer, then the right side of the last "=",
 * then the last number that is not in the question. It never sees the gold answer.
 */
export function readAnswer(reply: string, question: string): string | null {
  const statement = answerStatement(reply);
  const written = lastCapture(reply, BOXED) ?? statement?.value ?? lastCapture(reply, RIGHT_SIDE);
  if (written !== undefined) return normaliseNumber(written);
  if (statement) return null;

  const numbers = numbersIn(reply.replace(STEP_NUMBER, ""));
  // A reply that is nothing but a number is an answer, even if the question holds that number too.
  if (numbers.length === 1 && !/\p{L}/u.test(reply)) return numbers[0] ?? null;
  const given = new Set(numbersIn(question));
  return numbers.findLast((number) => !given.has(number)) ?? null;
}
