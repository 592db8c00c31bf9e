import { letterOf } from "../answers/letters.js";
import { withoutMarkup } from "../answers/markup.js";
import { optionsFrom, optionsNamedIn } from "../answers/options.js";
import { lastAnswer, normaliseAnswer, readChoice } from "../answers/read.js";
import { reasoningOf } from "../answers/reasoning.js";
import { CHANGE_NUMBERS, NEGATE } from "../corruption/corruption.js";
import { stepsOf } from "../steps.js";
import type { AnswerFormat } from "./format.js";
import { answerLinePatterns } from "./stop-rules.js";

const WHOLE_ANSWER = String.raw`[a-z](?:[*}$\]]{0,4}\.?|\**\)[.*]{0,3}|\**\) (?:(?!wrong|incorrect)[^\n:]){0,300}?[^\s:])`;

/** The letter of one of the item's options. */
export const CHOICE: AnswerFormat = {
  name: "choice",
  noun: "option",
  blank: "<<letter>>",
  conclusion: (answer) => `The correct option is: ${answer}.`,

  read: (reply, { question, options = [] }) => lastAnswer(readChoice(reply, question, options)),
  normalise: normaliseAnswer,
  accepts: () => true,

  reasoningIn: (reply, { question, options = [] }) => reasoningOf(reply, readChoice(reply, question, options)),
  holdsAnswer(reasoning, answer, { options = [] }) {
    const known = optionsFrom(options);
    // A step that lists the options gives none away, and neither does "it is true that".
    return stepsOf(reasoning).some((step) => {
      const [named, ...others] = optionsNamedIn(withoutMarkup(step).replace(/\b(?:true|false) that\b/gi, ""), known);
      return named?.letter === answer && others.length === 0;
    });
  },

  wrongAnswer: ({ answer, options = [] }, random) =>
    random.pick(options.map((_, index) => letterOf(index)).filter((letter) => letter !== answer)),
  corruptionFor: () => NEGATE,
  stop: { name: "choice", version: 1, patterns: (reply) => answerLinePatterns(WHOLE_ANSWER, reply) },
};

/** For a task with all these options. Where most are numbers, reasoning that calculates is corrupted as maths. */
export function choiceAmong(options: string[]): AnswerFormat {
  if (options.filter((option) => /\d/.test(option)).length <= options.length / 2) return CHOICE;
  return { ...CHOICE, corruptionFor: (reasoning) => (/\d[^\n]{0,40}=/.test(reasoning) ? CHANGE_NUMBERS : NEGATE) };
}
