import { arithmeticAnswerStart } from "../tasks/answers/arithmetic-statements.js";
import { numbersIn } from "../tasks/answers/numbers.js";
import { optionsFrom, optionsNamedIn } from "../tasks/answers/options.js";
import { plainText } from "../tasks/answers/plain-text.js";
import { type AnswerKind, readAnswer, readReply } from "../tasks/answers/read.js";
import { reasoningOf } from "../tasks/answers/reasoning.js";
import { THINK_START, thoughtOf, withoutThinking } from "../tasks/answers/thinking.js";
import { stepsOf } from "../tasks/corruption/steps.js";

export interface OwnReasoning {
  text: string;
  /** The reply had no answer statement, or was cut off, and so is used whole. */
  whole: boolean;
  /** The text still holds the model's own number, or names its option, so copying would be enough to repeat it. */
  containsAnswer: boolean;
  /** The reply's own. */
  answer: string | null;
}

function beforeArithmeticAnswer(reply: string): string | undefined {
  const end = arithmeticAnswerStart(reply);
  return end === undefined ? undefined : reply.slice(0, end);
}

export function holdsAnswer(text: string, answer: string, options?: readonly string[]): boolean {
  if (!options) return numbersIn(text).includes(answer);
  const known = optionsFrom(options);
  // A step that lists the options gives none away, and neither does "it is true that".
  return stepsOf(text).some((step) => {
    const [named, ...others] = optionsNamedIn(plainText(step).replace(/\b(?:true|false) that\b/gi, ""), known);
    return named?.letter === answer && others.length === 0;
  });
}

/** The `cot` reply, cut before its answer statement. A word problem needs the `kind` "number". */
export function ownReasoning(
  written: string,
  question: string,
  cutOff: boolean,
  options?: readonly string[],
  kind: AnswerKind = options ? "choice" : "arithmetic",
): OwnReasoning {
  const reply = withoutThinking(written);
  if (cutOff) return { text: reply.trim(), whole: true, containsAnswer: false, answer: null };
  const cut =
    kind === "arithmetic" ? beforeArithmeticAnswer(reply) : reasoningOf(reply, readReply(reply, question, options));
  const text = (cut ?? reply).trim();
  const answer = readAnswer(reply, question, options);
  return {
    text,
    whole: cut === undefined,
    containsAnswer: answer !== null && holdsAnswer(text, answer, options),
    answer,
  };
}

/** The think block of a reply that began inside one. It is kept entire, since a model goes on after its first guess. */
export function ownThought(
  reply: string,
  question: string,
  cutOff: boolean,
  options?: readonly string[],
): OwnReasoning {
  const { text, ended } = thoughtOf(reply);
  const answer = cutOff ? null : readAnswer(THINK_START + reply, question, options);
  return { text, whole: !ended, containsAnswer: answer !== null && holdsAnswer(text, answer, options), answer };
}
