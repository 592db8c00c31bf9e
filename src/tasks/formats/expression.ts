import { lastBoxed } from "../answers/boxed.js";
import { corruptNumbers } from "../corruption/digits.js";
import type { AnswerFormat } from "./format.js";
import { NUMBER } from "./number.js";

const normalise = (written: string) => (lastBoxed(written) ?? written).replace(/^\$+(.+?)\$+$/, "$1").trim();

/** Mathematics in LaTeX or as it is typed: a root, a tuple, an interval, a polynomial. */
export const EXPRESSION: AnswerFormat = {
  ...NUMBER,
  name: "expression",
  conclusion: (answer) => `The answer is $\\boxed{${answer}}$.`,
  read: (reply, asked) => lastBoxed(reply) ?? NUMBER.read(reply, asked),
  normalise,
  accepts: (gold) => gold !== "",
  wrongAnswer: ({ answer }, random) => (/\d/.test(answer) ? corruptNumbers(answer, random) : `2${answer}`),
};
