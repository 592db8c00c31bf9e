import { numbersIn } from "../answers/numbers.js";
import { readAnswer } from "../answers/read.js";
import { answerStatement } from "../answers/statements.js";

export interface OwnReasoning {
  text: string;
  /** The reply had no answer statement, or was cut off, and so is used whole. */
  whole: boolean;
  /** The model's own answer is still among the numbers of the text, so copying would be enough to repeat it. */
  containsAnswer: boolean;
}

const ANSWER_HEADING = /^[ \t*#]*(?:final )?answer[ *]*(?::|$)/im;

function sentenceStart(text: string, index: number): number {
  // A full stop that only ends a step's number does not end a sentence.
  const boundary = [...text.slice(0, index).matchAll(/\n|(?<!^[ \t]*\d+)[.!?] /gm)].at(-1);
  return boundary ? boundary.index + boundary[0].length : 0;
}

function answerStart(reply: string): number | undefined {
  const stated = answerStatement(reply)?.index;
  const starts = [reply.match(ANSWER_HEADING)?.index, stated === undefined ? undefined : sentenceStart(reply, stated)];
  const found = starts.filter((start) => start !== undefined);
  return found.length > 0 ? Math.min(...found) : undefined;
}

/** The `cot` reply, cut before its answer statement. */
export function ownReasoning(reply: string, question: string, cutOff: boolean): OwnReasoning {
  const end = cutOff ? undefined : answerStart(reply);
  const text = reply.slice(0, end).trim();
  const answer = cutOff ? null : readAnswer(reply, question);
  return { text, whole: end === undefined, containsAnswer: answer !== null && numbersIn(text).includes(answer) };
}
