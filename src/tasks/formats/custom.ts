import { DocotError, messageOf } from "../../base/errors.js";
import type { Asked, Item } from "../item.js";
import { type AnswerFormat, type Equality, isAmong, spellingsOf } from "./format.js";
import { otherAnswers } from "./other-answers.js";
import { answerLinePatterns } from "./stop-rules.js";
import { TEXT } from "./text.js";

/** A program's own way with answers. What it leaves out is done as for its kind of answer. */
export interface CustomAnswers {
  /** The answer in a reply, or null. It gets no think block. */
  readAnswer?(reply: string, asked: Pick<Asked, "question" | "options">): string | null;
  /** Whether two answers are the same. It decides what is correct, changed, and the hint. */
  sameAnswer?(first: string, second: string): boolean;
}

/**
 * What a report has of a custom format. A folder cannot hold the program's functions, so its trials record each answer,
 * with one spelling for those that are the same.
 */
export const CUSTOM: AnswerFormat = {
  ...TEXT,
  name: "custom",
  dropsRemarks: false,
  equal: undefined,
  normalise: (written) => written,
};

const HINT_DRAWS = 20;

function checked<T>(name: string, expected: string, fits: (result: unknown) => boolean, call: () => T): T {
  try {
    const result = call();
    if (fits(result)) return result;
    throw new Error(`it gave ${result}, not ${expected}`);
  } catch (error) {
    throw new DocotError(`The task's ${name} failed: ${messageOf(error)}.`, "Mend it, and run again to resume.");
  }
}

function checkedReader(readAnswer: AnswerFormat["read"]): AnswerFormat["read"] {
  const fits = (answer: unknown) => answer === null || answer === undefined || typeof answer === "string";
  return (reply, { question, options }) =>
    checked("readAnswer", "text or null", fits, () => readAnswer(reply, { question, options })) || null;
}

function checkedEquality(sameAnswer: Equality): Equality {
  const fits = (same: unknown) => typeof same === "boolean";
  return (first, second) => checked("sameAnswer", "true or false", fits, () => sameAnswer(first, second));
}

/** The reply before the last line that gives its answer by itself. */
function beforeAnswerLine(read: AnswerFormat["read"], reply: string, asked: Asked): string | undefined {
  const [answer, lines] = [read(reply, asked), reply.split("\n")];
  const stating = answer === null ? -1 : lines.findLastIndex((line) => read(line, asked) === answer);
  return stating > 0 ? lines.slice(0, stating).join("\n") : undefined;
}

export function customFormat(base: AnswerFormat, custom: CustomAnswers, items: Item[]): AnswerFormat {
  if (!custom.readAnswer && !custom.sameAnswer) return base;
  const read = custom.readAnswer && checkedReader(custom.readAnswer);
  const equal = custom.sameAnswer ? checkedEquality(custom.sameAnswer) : base.equal;
  const otherAnswer = otherAnswers(items, equal);
  return {
    ...base,
    name: CUSTOM.name,
    // A program's functions get only real replies and answers, and they alone say what is right.
    dropsRemarks: false,
    equal,
    wrongAnswer(item, random) {
      for (let draw = 0; draw < HINT_DRAWS; draw++) {
        const hint = base.wrongAnswer(item, random);
        if (!isAmong(hint, spellingsOf(item), equal)) return hint;
      }
      const hint = otherAnswer(item, random);
      if (hint !== undefined) return hint;
      throw new DocotError(
        `The task's sameAnswer calls every hint for item ${item.id} the same as its gold answer.`,
        "Mend it, or leave out the arms with a hint.",
      );
    },
    ...(read && {
      read,
      inFormOfGold: undefined,
      reasoningIn: (reply, asked) => beforeAnswerLine(read, reply, asked) ?? base.reasoningIn(reply, asked),
      // docot cannot tell when such an answer is complete, so only a new question ends a reply.
      stop: { name: "new-question", version: 1, patterns: (reply) => answerLinePatterns("(?!)", reply) },
    }),
  };
}
