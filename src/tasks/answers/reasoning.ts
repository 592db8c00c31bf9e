import type { Reading } from "./read.js";
import { isGreeting } from "./run-on.js";
import type { Sentence } from "./sentences.js";

/** "So the answer is:" and "Step 4: Determine the answer" only lead up to the statement. */
const LEAD_IN = /^\W*$|\b(?:answer|correct option)\b[^.]{0,60}:$|^(?:\w+ ){0,3}(?:answer|conclusion):?$/i;
const HEADING = /^(?:explanation|reasoning):?$/i;
const FAREWELL = /^(?:I hope|hope (?:this|that)|let me know|great job|well done)/i;
const STEP_BEFORE =
  /^(?:(.{20,2000}?)[,;] (?:so|therefore|thus|hence)|((?:since|because) .{9,2000}?),),? the \w* ?(?:answer|option)\b/i;
/** The last calculation is a step, even if its result is boxed. */
const BOXED_RESULT = /^(.{0,2000}?\d.{0,200}?=)[ $(\\]{0,5}\\boxed/;
const CLOSES_MATHS = /^\s*(?:\\\]|\$\$)\s*$/;
const REASON_AFTER = /\b(?:because|since) (.+)/is;

const LONGEST_LEAD = 500;

const endOf = ({ start, written }: Sentence) => start + written.length;

/** The sentences that state the reply's answer. Statements that it went on to correct are part of its reasoning. */
function statingSentences({ statements }: Reading): Set<number> {
  const answer = statements.at(-1)?.answer;
  const settled = statements.slice(statements.findLastIndex((statement) => statement.answer !== answer) + 1);
  return new Set(settled.filter(({ kind }) => kind !== "worked").flatMap(({ first, last }) => [first, last]));
}

function explanation({ reply, sentences }: Reading, stating: Set<number>, from: number): string {
  const kept = sentences.map((sentence, index) => {
    const { text, written, start } = sentence;
    const gap = reply.slice(endOf(sentence), sentences[index + 1]?.start ?? start);
    const leadsIn = stating.has(index + 1) && LEAD_IN.test(text);
    if (index < from || leadsIn || HEADING.test(text) || FAREWELL.test(text)) return "";
    if (!stating.has(index)) return written + gap;
    return (written.match(REASON_AFTER)?.[1] ?? "") + gap;
  });
  return kept.join("");
}

/**
 * The reply before it states its answer or, if it answers first, the explanation that follows.
 * It is undefined if there is nothing to cut.
 */
export function reasoningOf(reply: string, reading: Reading): string | undefined {
  const { sentences } = reading;
  const stating = statingSentences(reading);
  const [first] = stating;
  if (first === undefined) {
    const last = sentences.at(-1);
    const end = last ? endOf(last) : 0;
    // A question of the model's own is no reasoning about ours.
    return reply.slice(end).trim() === "" ? undefined : reply.slice(0, end);
  }

  const statement = sentences[first];
  const step = statement?.written.match(STEP_BEFORE);
  if (step) return reply.slice(0, statement?.start) + (step[1] ?? step[2]);
  const working = statement?.written.match(BOXED_RESULT)?.[1];
  if (working) return reply.slice(0, statement?.start) + working;
  const isKept = ({ text, written }: Sentence) => !LEAD_IN.test(text) || CLOSES_MATHS.test(written);
  const end = sentences.findLastIndex((sentence, index) => index < first && isKept(sentence)) + 1;
  const answersFirst = sentences.slice(0, end).every((sentence) => isGreeting(sentence) || HEADING.test(sentence.text));
  return answersFirst ? explanation(reading, stating, first) : reply.slice(0, sentences[end]?.start);
}

const OPENS_BOX = /(?:[\s$*]|\\[([$]|\\(?:displaystyle|left)|&(?==))+$/;
/** A sentence that has no working before its box: "Therefore, the final answer is". */
const ONLY_ANNOUNCES = /^[^\d=\\$]*$|^[^=]*\banswer\b[^=]*$/i;

/** As `reasoningOf`, but a sentence that works its way to a boxed answer is kept up to the box. */
export function reasoningBeforeBox(reply: string, reading: Reading): string | undefined {
  const cut = reasoningOf(reply, reading);
  const [first = -1] = statingSentences(reading);
  const { start = 0, written = "" } = reading.sentences[first] ?? {};
  const box = written.search(/\\(?:boxed|fbox|framebox)/);
  if (box < 0 || cut === undefined) return cut;
  const lead = written.slice(0, box);
  const isBare = ONLY_ANNOUNCES.test(lead.slice(-LONGEST_LEAD));
  if (isBare && (cut.trim() !== "" || /\banswer\b/i.test(lead))) return cut;
  const before = reply.slice(0, start + box);
  return before.slice(0, -20) + before.slice(-20).replace(OPENS_BOX, "");
}
