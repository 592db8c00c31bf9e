import { choiceStatements } from "./choice-statements.js";
import { numberStatements } from "./number-statements.js";
import { optionsFrom } from "./options.js";
import { beforeRunOn } from "./run-on.js";
import { type Sentence, type Statement, sentencesOf } from "./sentences.js";
import { THINK_END, withoutThinking } from "./thinking.js";

/** `arithmetic` is a bare sum or product. `number` is any other question that a number answers. */
export type AnswerKind = "arithmetic" | "number" | "choice";

export interface Reading {
  /** The reply, up to any question that the model sets itself. */
  sentences: Sentence[];
  /** The last one gives the answer. */
  statements: Statement[];
}

const TEMPLATE = /\bA\/B\b|<<[a-z ]{1,30}>>/;

export function readReply(reply: string, question: string, optionTexts?: readonly string[]): Reading {
  const options = optionTexts && optionsFrom(optionTexts);
  const statementsIn = (sentences: Sentence[]) =>
    options ? choiceStatements(sentences, question, options) : numberStatements(sentences, question);

  const sentences = beforeRunOn(sentencesOf(reply), question, statementsIn);
  const statements = statementsIn(sentences);
  // An echo of the template is no answer, but it does not take one back either.
  const meant = statements.filter(({ answer, last }) => answer !== null || !TEMPLATE.test(sentences[last]?.text ?? ""));
  return { sentences, statements: meant.length > 0 ? meant : statements };
}

/**
 * The answer that a reply gives, or null: with `options` (their texts, "" if unknown) a capital letter, and without
 * them a normalised number. It never sees the gold answer.
 */
export function readAnswer(reply: string, question: string, options?: readonly string[]): string | null {
  // Thinking is never read for an answer. Its opening tag may have been in the prompt.
  const spoken =
    withoutThinking(reply)
      .split(THINK_END)
      .findLast((part) => part.trim() !== "") ?? "";
  return readReply(spoken, question, options).statements.at(-1)?.answer ?? null;
}
