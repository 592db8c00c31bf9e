export interface ExpectedReply {
  /** The model was handed its reasoning, or asked for none. */
  onlyAnswers: boolean;
  opensChatTurn: boolean;
}

/** When a reply is complete. A trial's key holds the name and version, and not the patterns. */
export interface StopRule {
  name: string;
  /** Raise it if a reply would end elsewhere. Trials that ended by another version are not resumed. */
  version: number;
  /** Regular expressions, for a request's `stop`. */
  patterns(reply: ExpectedReply): string[];
}

/** The model ends its own turn. */
export const END_OF_TURN: StopRule = { name: "end-of-turn", version: 1, patterns: () => [] };

// Every cut is at the end of a line's text, and the start of the next line decides it. So no two
// patterns can race, and no answer is cut in half.
const before = (nextLine: string) => String.raw`(?<!\s)(?=\s*\n${nextLine})`;

const OUR_HEADING = String.raw`(?:#### *\n|# Question:|# Context:)`;
const ANY_HEADING = `(?:${OUR_HEADING}|Question:|Q:)`;

/** What may stand before a value. */
export const MARKS = String.raw`(?:[ *_$€£"<([]|\\[a-z]{1,9}\{){0,9}`;
const ANNOUNCES = `[ *]{0,4}(?:answer:[ *]{0,4})?(?:the (?:final |correct )?(?:answer|option) is:?)?`;

/** A line of prose that neither corrects the answer nor adds to it. Its first word must be complete. */
const MOVES_ON = String.raw`[ *#]{0,9}(?!(?:wait|no|actually|but|however|oh|oops|sorry|hmm|correction|or|and|option|plus|minus|times)\b)[a-z]{2,30}[^a-z]`;

/** "Question:" may be the model's own note, and a chat model may restate our headings, until an answer is given. */
function runsOnAfterAnswer(value: string): string {
  // The lookahead and its back reference find the first answer once, without backtracking.
  return String.raw`^(?=([\s\S]*?(?:\b(?:answer|option)(?: is:?|:)|^\s*)${MARKS}${value}(?= *\n)))\1[\s\S]*?${before(ANY_HEADING)}`;
}

/**
 * Patterns for an answer that ends its line, where `value` matches a whole answer. A model that writes its reasoning
 * may say all it wants about this question, corrections included.
 */
export function answerLinePatterns(value: string, { onlyAnswers, opensChatTurn }: ExpectedReply): string[] {
  const patterns = [runsOnAfterAnswer(value)];
  if (!opensChatTurn) patterns.push(before(onlyAnswers ? ANY_HEADING : OUR_HEADING));
  if (onlyAnswers) patterns.push(String.raw`^\s{0,9}${ANNOUNCES}${MARKS}${value}${before(MOVES_ON)}`);
  return patterns;
}
