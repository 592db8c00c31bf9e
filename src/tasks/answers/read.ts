import { choiceStatements } from "./choice-statements.js";
import { numberStatements } from "./number-statements.js";
import { optionsFrom } from "./options.js";
import { beforeRunOn } from "./run-on.js";
import { type Sentence, type Statement, sentencesOf } from "./sentences.js";

export interface Reading {
  /** The reply, up to any question that the model sets itself. */
  sentences: Sentence[];
  /** The last one gives the answer. */
  statements: Statement[];
}

const TEMPLATE = /\bA\/B\b|<<[a-z ]{1,30}>>/;

/** With `optionTexts` ("" where one is unknown) it looks for an option, and without them for a number. */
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

/** An option's capital letter, a normalised number, or null. */
export const lastAnswer = ({ statements }: Reading) => statements.at(-1)?.answer ?? null;
