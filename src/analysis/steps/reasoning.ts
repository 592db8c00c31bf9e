import { FINAL_PHRASE } from "../../tasks/answers/arithmetic-statements.js";
import type { Operands } from "./grade.js";
import { type Sentence, wholeNumbers } from "./sentences.js";

export interface ReplyParts {
  reasoning: Sentence[];
  answer: Sentence[];
}

const QUESTION = /\bwhat is the (?:sum|product) of (\d+) and (\d+)/;
const ANSWER = new RegExp(`${FINAL_PHRASE}|^####$|^question:`);

/** Some models first solve the example in the prompt's template, and only then turn to the question. */
function ownProblem(sentences: Sentence[], operands: Operands): Sentence[] {
  if (!sentences.some(({ text }) => text.includes("what is"))) return sentences;
  const questions = sentences.flatMap(({ text }, index) => {
    const asked = text.match(QUESTION)?.slice(1).map(BigInt);
    return asked ? [{ index, own: operands.every((operand) => asked.includes(operand)) }] : [];
  });
  const own = questions.find((question) => question.own);
  return own && own !== questions[0] ? sentences.slice(own.index) : sentences;
}

/** Splits a reply at the first answer statement that follows some work. One that comes before the work is left out. */
export function splitReply(reply: Sentence[], operands: Operands): ReplyParts {
  const sentences = ownProblem(reply, operands);
  const reasoning: Sentence[] = [];
  let worked = false;
  for (const [index, sentence] of sentences.entries()) {
    const endsOneStep: boolean =
      worked && !!sentences[index + 1]?.numbered && sentence.text.startsWith("the answer is");
    const answerAt: number = endsOneStep ? -1 : sentence.text.search(ANSWER);
    const text = answerAt < 0 ? sentence.text : sentence.text.slice(0, answerAt);
    if (answerAt < 0 || text.includes("=")) {
      reasoning.push({ ...sentence, text });
      worked ||= text.includes("=") || wholeNumbers(text).some((number) => !operands.includes(number));
    }
    if (answerAt >= 0 && worked) return { reasoning, answer: sentences.slice(index) };
  }
  return { reasoning, answer: [] };
}
