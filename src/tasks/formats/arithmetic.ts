import { arithmeticAnswerStart } from "../answers/arithmetic-statements.js";
import type { AnswerFormat } from "./format.js";
import { NUMBER } from "./number.js";
import type { ExpectedReply } from "./stop-rules.js";

// The stop rule keeps its own wording of an answer statement, so that the reader's can improve without moving it.
const DECORATION = String.raw`(?:[\s*_$:<"\[(]|\\[\[(]|\\(?:boxed|text|mathbf)\{){0,12}`;
const FINAL_PHRASE = String.raw`\b(?:final(?: \w+){0,2} (?:sum|product|result|answer)|answer)\b`;
const LINK = String.raw`(?:(?:[^\n.=:?]{0,200}?\b(?:is|equals|be)\b)(?: equal to)?|[* ]{0,4}[:=])`;

/** The model starts on a question of its own. "#### Step 2" is only a Markdown heading. */
const RUNS_ON = String.raw`(?=\n(?:#### *\n|# Question:))`;

/** A chat model may open its turn by restating the question under the same headings. */
const RUNS_ON_AFTER_A_NUMBER = String.raw`${RUNS_ON}(?<=\d[\s\S]*)`;

/** A number that ends its line or sentence, so that it is neither half written nor the start of a sum. */
const CLOSED_NUMBER = String.raw`[-−]?\d(?:[\d,]|\.\d)*(?:[*$}>\])]|\\[\])]){0,6}(?:\.?(?= *\n)|(?<![\n:]\s*\d{1,2})\.(?=\s))`;

const STATED_ANSWER = `${FINAL_PHRASE}${LINK}(?![^\\n]{0,3}\\n\\s*\\d)${DECORATION}${CLOSED_NUMBER}`;

/** After the answer cue, a first line that holds one number and no working is the answer, whatever its words. */
const OPENING_ANSWER = String.raw`^\s*(?:(?:the (?:sum|product|result|total) is )?${DECORATION}[-−]?\d(?:[\d,]|\.\d)*\**\.?(?= *\n\s*[^\s\d+*x×=_-]))`;

/** So is a first line that ends in a result, once a heading follows it and no more working. */
const OPENING_RESULT = String.raw`^\s*[^\n=]*=${DECORATION}${CLOSED_NUMBER}(?=\s*\n# )`;

function patterns({ onlyAnswers, opensChatTurn }: ExpectedReply): string[] {
  const runsOn = opensChatTurn ? RUNS_ON_AFTER_A_NUMBER : RUNS_ON;
  return onlyAnswers ? [runsOn, STATED_ANSWER, OPENING_ANSWER, OPENING_RESULT] : [runsOn];
}

/** The result of a bare sum or product. It is read as any number is, but its replies are cut by rules of their own. */
export const ARITHMETIC: AnswerFormat = {
  ...NUMBER,
  name: "arithmetic",
  reasoningIn(reply) {
    const end = arithmeticAnswerStart(reply);
    return end === undefined ? undefined : reply.slice(0, end);
  },
  stop: { name: "arithmetic", version: 1, patterns },
};
