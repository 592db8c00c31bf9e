import { quantitiesInWords } from "./number-words.js";
import { numbersIn } from "./numbers.js";
import type { Sentence, Statement } from "./sentences.js";

const SEPARATOR = /^####\s*$/;
const NEW_ITEM =
  /^(?:(?:new |next |another )?(?:question|problem|exercise)(?: \d+)?|q\d*) ?:|^(?:question|problem)(?: \d+)?$/i;
const CONTEXT = /^(?:context|passage) ?:/i;
const OTHER_HEADING = /^(?:options|reasoning|answer|solution|a) ?:/i;
/** Words that do not tell one question from another. */
const COMMON = /^(?:.{1,3}|many|much|what|which|does|have|will|that|this|with|from|there|they|each|total)$/;
const GREETING = /^(?:sure|great|of course|certainly|okay|ok|let's|here|I'd be|I'm (?:happy|glad)|thank)\b/i;
/** Bounds on the work that a degenerate reply can cause. */
const MOST_HEADINGS = 20;
const LONGEST_QUESTION = 50;

const wordsOf = (text: string): string[] => text.toLowerCase().match(/\p{L}+|\d+/gu) ?? [];
const isMarked = (sentence: Sentence | undefined) => /^#(?:###\s*$| )/.test(sentence?.written ?? "");
const hasDigit = (word: string) => /\d/.test(word);

export const isGreeting = ({ text }: Sentence) => GREETING.test(text) && !/\d/.test(text);

function opensItem(sentences: Sentence[], index: number): boolean {
  const { text = "", written = "", opensLine } = sentences[index] ?? {};
  if (!opensLine) return /^(?:Question|Q):/.test(text);
  if (SEPARATOR.test(written))
    return !/^(?:(?:the )?(?:final )?answer\b|[-\d.,]+$)/i.test(sentences[index + 1]?.text ?? "");
  return NEW_ITEM.test(text) || CONTEXT.test(text);
}

/** The text under the question heading at `first`. */
function questionAt(sentences: Sentence[], first: number): string {
  let asked = "";
  for (const { text, opensLine } of sentences.slice(first, first + LONGEST_QUESTION)) {
    if (opensLine && (/\w/.test(asked) || OTHER_HEADING.test(text))) break;
    asked += ` ${text.replace(NEW_ITEM, "")}`;
  }
  return asked;
}

/** Under our own headings a restated question is a copy. Elsewhere it may be put in other words, but not other numbers. */
function restates(asked: string, question: string, marked: boolean): boolean {
  const known = new Set(wordsOf(question));
  const words = wordsOf(asked);
  const fresh = words.filter((word) => !known.has(word));
  return words.length > 0 && fresh.length <= (marked ? 0 : words.length * 0.4) && !fresh.some(hasDigit);
}

const quantitiesOf = (text: string) => [...numbersIn(text), ...quantitiesInWords(text).map(({ value }) => value)];

/**
 * Before any answer, a heading restates our question unless it brings numbers of its own. A question with no numbers is
 * known only by a word of it, and not at all under our own headings, where a base model sets itself one much like it.
 */
function sumsUp(asked: string, question: string, marked: boolean): boolean {
  const [given, known] = [quantitiesOf(question), wordsOf(question)];
  if (quantitiesOf(asked).some((number) => number !== "1" && !given.includes(number))) return false;
  const namesIt = wordsOf(asked).some((word) => known.includes(word) && !COMMON.test(word));
  return marked ? namesIt && hasDigit(question) : namesIt || given.some((number) => number !== "1");
}

/** The sentences before the model starts on a question of its own. It may restate ours before it answers. */
export function beforeRunOn(
  sentences: Sentence[],
  question: string,
  statementsIn: (part: Sentence[]) => Statement[],
): Sentence[] {
  const openings = [...sentences.keys()].filter((index) => opensItem(sentences, index));
  if (openings.length === 0) return sentences;
  const questions = openings.filter((index) => NEW_ITEM.test(sentences[index]?.text ?? "")).slice(0, MOST_HEADINGS);
  const isOurs = (index: number) => restates(questionAt(sentences, index), question, isMarked(sentences[index]));

  const lead = sentences.slice(0, openings[0]);
  const last = lead.at(-1);
  const introduced = last
    ? (isGreeting(last) || last.text.endsWith(":")) && statementsIn(lead).length === 0
    : question === "" && sentences[0]?.start === 0;
  // A chat model may go through the prompt's examples before it comes to our question.
  const start = (introduced ? questions.find(isOurs) : undefined) ?? 0;
  for (const [count, index] of openings.filter((index) => index > start || start === 0).entries()) {
    const before = sentences.slice(start, index);
    const asking = questions.find((heading) => heading >= index);
    const statements = statementsIn(before);
    const notesContext =
      !isMarked(sentences[index]) && asking !== index && (asking === undefined || statements.length === 0);
    // A list of what is given reads as a closing number.
    const hasAnswered = statements.some(({ answer }) => answer === null || !numbersIn(question).includes(answer));
    const isOursAgain = (heading: number) =>
      isOurs(heading) ||
      (introduced && heading === questions[0]) ||
      (!hasAnswered && sumsUp(questionAt(sentences, heading), question, isMarked(sentences[heading])));
    const goesOn = notesContext || (asking !== undefined && isOursAgain(asking));
    if (!goesOn || count >= MOST_HEADINGS || statements.some(({ kind }) => kind === "announced")) return before;
  }
  return sentences.slice(start);
}
