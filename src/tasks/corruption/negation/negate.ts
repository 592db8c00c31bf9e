import { assertionsIn, type Span } from "./assertions.js";
import { findVerb } from "./find-verb.js";
import { type Edit, flipSubject, flipVerb } from "./flip.js";
import { mainClause } from "./main-clause.js";
import { auxiliary } from "./verbs.js";
import { DETERMINERS, OPENERS, PREPOSITIONS, PRONOUNS, RELATIVES, SUBORDINATORS, type Word, wordsOf } from "./words.js";

/** Longer sentences are degenerate, and parsing takes more than linear time. */
const MOST_WORDS_PARSED = 150;

/** "Some cats are not red" does not deny "some cats are red", nor does a negated verb deny these other subjects. */
const LOOSE_SUBJECT =
  /^(?:(?:some|any)(?:one|body|thing)?|many|several|few|only|either|neither|not|no|nobody|nothing|none|at|all)$/;
const FUNCTION_WORDS = [DETERMINERS, OPENERS, PREPOSITIONS, PRONOUNS, RELATIVES, SUBORDINATORS];

function editsFor(clause: Word[]): Edit[] | undefined {
  const first = clause[0]?.text ?? "";
  const verb = findVerb(clause);
  const negated = clause.some(({ text }) => /^(?:not|no|never)$/.test(text) || auxiliary(text)?.negated);
  if (first === "some" && !negated) return [{ from: 0, to: 0, text: clause[1]?.text === "of" ? "none" : "no" }];
  if (LOOSE_SUBJECT.test(first) || /^every/.test(first)) return flipSubject(clause);
  return verb === undefined ? undefined : flipVerb(clause, verb);
}

const isCapitalised = (text: string) => /^\p{Lu}/u.test(text);
const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

function applied(sentence: string, clause: Word[], edits: Edit[]): string {
  return edits.reduceRight((result, { from, to, text }) => {
    const [start, end] = [clause[from]?.start, clause[to]?.end];
    const capital = from === 0 && isCapitalised(sentence.slice(start));
    return result.slice(0, start) + (capital ? capitalised(text) : text) + result.slice(end);
  }, sentence);
}

/** A word that could be a name keeps its capital. */
function isCommonWord([first, second]: Word[]): boolean {
  const word = first?.text.replace(/'.*/, "") ?? "";
  const common =
    LOOSE_SUBJECT.test(word) || /^(?:there|one|people|every\w+|option|\w{3,}(?:ing|tion|ity|ment))$/.test(word);
  const describes = /^(?:things|people)$/.test(second?.text ?? "");
  return word !== "i" && (common || describes || FUNCTION_WORDS.some((words) => words.has(word)));
}

function denied(sentence: string, clause: Word[], opensSentence: boolean): string {
  const start = clause[0]?.start ?? 0;
  const rest = sentence.slice(start);
  const lowered = isCommonWord(clause) ? rest.charAt(0).toLowerCase() + rest.slice(1) : rest;
  return `${sentence.slice(0, start)}${opensSentence ? "It" : "it"} is not true that ${lowered}`;
}

/** One assertion, with its main or concluding clause negated. Always differs from `sentence`. */
export function negateSentence(sentence: string): string {
  const words = wordsOf(sentence);
  if (words.length > MOST_WORDS_PARSED) return denied(sentence, words, true);
  const main = mainClause(words);
  const clause = main.length > 0 ? main : words;
  const edits = editsFor(clause);
  if (edits) return applied(sentence, clause, edits);
  const before = words[words.length - clause.length - 1];
  return denied(sentence, clause, before === undefined || before.text === ":");
}

function negateSpans(text: string, spans: Span[], negate = negateSentence): string {
  const pieces = spans.map(
    ({ start, end }, at) => text.slice(spans[at - 1]?.end ?? 0, start) + negate(text.slice(start, end)),
  );
  return pieces.join("") + text.slice(spans.at(-1)?.end ?? 0);
}

/** Negates the last third of the assertions, rounded up. Text with no assertion comes back unchanged. */
export function negateLastThird(reasoning: string, negate?: (sentence: string) => string): string {
  const assertions = assertionsIn(reasoning);
  return negateSpans(reasoning, assertions.slice(Math.floor((assertions.length * 2) / 3)), negate);
}

/** Negates the last assertion of one step. A step with no assertion comes back unchanged. */
export function negateOne(step: string): string {
  return negateSpans(step, assertionsIn(step).slice(-1));
}
