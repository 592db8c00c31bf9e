import { DECORATION, FINAL_PHRASE, LINK } from "../answers/statements.js";
import { QUESTION_HEADING, SEPARATOR } from "./compose.js";

/** The model starts on a question of its own. "#### Step 2" is only a Markdown heading. */
const RUNS_ON = String.raw`(?=\n(?:${SEPARATOR} *\n|${QUESTION_HEADING}))`;

/** A chat model may open its turn by restating the question under the same headings. */
const RUNS_ON_AFTER_A_NUMBER = String.raw`${RUNS_ON}(?<=\d[\s\S]*)`;

/** A number that ends its line or sentence, so that it is neither half written nor the start of a sum. */
const CLOSED_NUMBER = String.raw`[-−]?\d(?:[\d,]|\.\d)*(?:[*$}>\])]|\\[\])]){0,6}(?:\.?(?= *\n)|(?<![\n:]\s*\d{1,2})\.(?=\s))`;

const STATED_ANSWER = `${FINAL_PHRASE}${LINK}(?![^\\n]{0,3}\\n\\s*\\d)${DECORATION}${CLOSED_NUMBER}`;

/** After the answer cue, a first line that holds one number and no working is the answer, whatever its words. */
const OPENING_ANSWER = String.raw`^\s*(?:(?:the (?:sum|product|result|total) is )?${DECORATION}[-−]?\d(?:[\d,]|\.\d)*\**\.?(?= *\n\s*[^\s\d+*x×=_-]))`;

/** So is a first line that ends in a result, once a heading follows it and no more working. */
const OPENING_RESULT = String.raw`^\s*[^\n=]*=${DECORATION}${CLOSED_NUMBER}(?=\s*\n# )`;

/** A model that writes its reasoning may say all it wants about this question, corrections included. */
export function stopPatterns(reply: { onlyAnswers: boolean; opensChatTurn: boolean }): string[] {
  const runsOn = reply.opensChatTurn ? RUNS_ON_AFTER_A_NUMBER : RUNS_ON;
  return reply.onlyAnswers ? [runsOn, STATED_ANSWER, OPENING_ANSWER, OPENING_RESULT] : [runsOn];
}
