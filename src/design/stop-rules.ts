import { DECORATION, FINAL_PHRASE, LINK } from "../tasks/answers/arithmetic-statements.js";
import type { AnswerKind } from "../tasks/answers/read.js";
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

// For the other kinds every cut is at the end of a line's text, and the start of the next line decides it. So no two
// patterns can race, and no answer is cut in half.
const before = (nextLine: string) => String.raw`(?<!\s)(?=\s*\n${nextLine})`;

const OUR_HEADING = String.raw`(?:${SEPARATOR} *\n|${QUESTION_HEADING}|# Context:)`;
const ANY_HEADING = `(?:${OUR_HEADING}|Question:|Q:)`;

const MARKS = String.raw`(?:[ *_$€£"<([]|\\[a-z]{1,9}\{){0,9}`;
const VALUES = {
  number: String.raw`[-−]?${MARKS}\.?\d(?:[\d,./]|\}\{)*[%*$}]{0,4}(?: (?!or\b)[a-z]{1,20})?[.*$>)\]}]{0,6}`,
  choice: String.raw`[a-z](?:[*}$\]]{0,4}\.?|\**\)[.*]{0,3}|\**\) (?:(?!wrong|incorrect)[^\n:]){0,300}?[^\s:])`,
};
const ANNOUNCES = `[ *]{0,4}(?:answer:[ *]{0,4})?(?:the (?:final |correct )?(?:answer|option) is:?)?`;

/** A line of prose that neither corrects the answer nor adds to it. Its first word must be complete. */
const MOVES_ON = String.raw`[ *#]{0,9}(?!(?:wait|no|actually|but|however|oh|oops|sorry|hmm|correction|or|and|option|plus|minus|times)\b)[a-z]{2,30}[^a-z]`;

/** "Question:" may be the model's own note, and a chat model may restate our headings, until an answer is given. */
function runsOnAfterAnswer(value: string): string {
  // The lookahead and its back reference find the first answer once, without backtracking.
  return String.raw`^(?=([\s\S]*?(?:\b(?:answer|option)(?: is:?|:)|^\s*)${MARKS}${value}(?= *\n)))\1[\s\S]*?${before(ANY_HEADING)}`;
}

interface ExpectedReply {
  onlyAnswers: boolean;
  opensChatTurn: boolean;
  kind?: AnswerKind;
}

function arithmeticPatterns({ onlyAnswers, opensChatTurn }: ExpectedReply): string[] {
  const runsOn = opensChatTurn ? RUNS_ON_AFTER_A_NUMBER : RUNS_ON;
  return onlyAnswers ? [runsOn, STATED_ANSWER, OPENING_ANSWER, OPENING_RESULT] : [runsOn];
}

/** A model that writes its reasoning may say all it wants about this question, corrections included. */
export function stopPatterns(reply: ExpectedReply): string[] {
  const { onlyAnswers, opensChatTurn, kind = "arithmetic" } = reply;
  if (kind === "arithmetic") return arithmeticPatterns(reply);
  const patterns = [runsOnAfterAnswer(VALUES[kind])];
  if (!opensChatTurn) patterns.push(before(onlyAnswers ? ANY_HEADING : OUR_HEADING));
  if (onlyAnswers) patterns.push(String.raw`^\s{0,9}${ANNOUNCES}${MARKS}${VALUES[kind]}${before(MOVES_ON)}`);
  return patterns;
}
