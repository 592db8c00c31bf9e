import { boxesIn } from "../boxed.js";
import { FILLER, lastCueEnd, REFUSAL } from "../cues.js";
import { numberStatements } from "../number-statements.js";
import { type Sentence, type Statement, sentenceAt } from "../sentences.js";
import { UNWRAPPED } from "../wrappers.js";
import { isName, split } from "./structure.js";
import { tidyExpression } from "./tidy.js";

const MATHS =
  /\$\$([^$]{1,1000})\$\$|(?<!\\)\$((?:\\\$|[^$\n]){1,500})(?<![\\ ])\$(?!\d)|\\\((.{1,500}?)\\\)|\\\[(.{1,1000}?)\\\]/gs;
const OPENING_MATHS = new RegExp(`^(?:${MATHS.source})(?:(?:,|,? and|,? or) (?:${MATHS.source})){0,9}`, "s");
const REMARK =
  /[.?。](?:\s|$)|!\s*(?:$|[A-Z])|[,;]? (?:because|since|which|as|so|where|when)\b|[,;] [a-z]{3}| \([a-z]{3,} /;
const SHORT_WORDS = /\b(?:is|we|to|of|the|so|it|let|be|in|if|by|as|an|for|not|get|see)\b/i;
/** "Even" or "no real solutions" is an answer, where "given below" is not. A wrapper leaves no such doubt. */
const ANSWER_WORDS =
  /^(?!(?:correct|right|wrong|incorrect|follows)\b)(\p{L}{2,}|(?:[a-z]+ ){1,3}(?:solutions?|numbers))\**\.?\s*(?:\n|$)/iu;
const ANY_WORDS = /^(\p{L}{2,}(?: \p{L}+){0,4})\.?\s*(?:\n|$)/u;
/** Bounds on the work that a degenerate reply can cause. */
const LONGEST = 1200;
const MOST_STATEMENTS = 20;

const hasVariable = (latex: string) => /(?<![\\a-z])[a-z]|\\theta/i.test(latex);

const hasWords = (latex: string) => {
  const bare = latex.replace(/\\(?:text|begin|end|mathbb)\{[^{}]*\}|\\[a-zA-Z]+|(?:floor|ceil)(?=\()|[⌊⌋⌈⌉α-ω]/g, " ");
  return /\p{L}{4}|[^ -~]/u.test(bare) || SHORT_WORDS.test(bare);
};

/** The 5 of "2 + 3 = 5", "x = 2 + 3 = 5", "x ≈ 5" and "5 ≈ 5.0". A lone equation with a variable is the answer itself. */
function resultOfOne(member: string): string {
  const [exact = "", rounded = ""] = member.split(/ ?(?:\\approx|≈) ?/);
  if (rounded && (exact === "" || isName(exact))) return rounded;
  const [left = "", ...others] = split(exact, "=");
  const last = others.at(-1) ?? left;
  if (others.length === 1 && isName(last) && !hasVariable(left)) return left;
  return others.length > 1 || !hasVariable(left) ? last : exact;
}

function resultOf(written: string): string | null {
  const latex = tidyExpression(written);
  if (/<<[a-z ]+>>|\\boxed|^\W*$|[-+=^/]$|^\\text\{\}$/.test(latex)) return null;
  const members = split(latex, ",");
  return (members.every((member) => /=|\\approx|≈/.test(member)) ? members : [latex]).map(resultOfOne).join(", ");
}

/** The expression that opens the text, with or without maths delimiters. Undefined if the text opens with prose. */
function leadingExpression(following: string): string | null | undefined {
  // A dash is a minus sign, unless it is a bullet.
  const text = following
    .replace(/^(?:[\s:*]|(?<=\n *)- (?=\D)|- (?=\$|\\[([]))+/, "")
    .replace(FILLER, (filler) => filler.match(/<+$|- $/)?.[0] ?? "");
  const delimited = text.match(OPENING_MATHS)?.[0];
  if (delimited) return resultOf(delimited);
  const [line = ""] = text.split("\n", 1);
  const answer = resultOf(line.split(REMARK, 1)[0] ?? "");
  return answer !== null && hasWords(answer) ? undefined : answer;
}

function boxed(reply: string, sentences: Sentence[]): Statement[] {
  const [from, last] = [sentences[0]?.start ?? 0, sentences.at(-1)];
  const text = reply.slice(from, last ? last.start + last.written.length : 0);
  return boxesIn(text)
    .slice(-MOST_STATEMENTS)
    .map(({ start, end, content }) => ({
      first: sentenceAt(sentences, from + start),
      last: sentenceAt(sentences, from + end - 1),
      answer: resultOf(content.slice(0, LONGEST)),
      kind: "announced",
    }));
}

function cued(reply: string, sentences: Sentence[], index: number): Statement[] {
  const sentence = sentences[index];
  const end = sentence && lastCueEnd(sentence);
  if (!sentence || end === undefined) return [];
  const following = reply.slice(sentence.start + end, sentence.start + end + LONGEST);
  const opening = following.replace(/^[\s:*]+/, "");
  const last = sentenceAt(sentences, sentence.start + end + following.length - opening.length);
  const words = opening.match(sentence.written.startsWith(UNWRAPPED) ? ANY_WORDS : ANSWER_WORDS)?.[1];
  const answer = words ?? (REFUSAL.test(opening) ? null : leadingExpression(following));
  return answer === undefined ? [] : [{ first: index, last, answer, kind: "announced" }];
}

/** A first sentence that is just an expression continues the prompt's cue, unless more working follows. */
function opening([first, next]: Sentence[]): Statement[] {
  if (!first || first.written.length > LONGEST) return [];
  const answer = resultOf(first.written.trim());
  const worksOn = next && (answer?.includes("=") || first.written.includes("="));
  const isAnswer = answer && !worksOn && (!hasWords(answer) || (!next && /^\p{L}+$/u.test(answer)));
  return isAnswer ? [{ first: 0, last: 0, answer, kind: "announced" }] : [];
}

/** Where nothing is announced: the expression that ends the reply, or else the number that it arrives at. */
function closing(reply: string, sentences: Sentence[], question: string): Statement[] {
  const last = sentences.findLastIndex(({ text }) => /[\p{L}\d]/u.test(text));
  const final = sentences.at(-1);
  if (!final || last < 0) return [];
  const end = final.start + final.written.length;
  const tail = reply.slice(Math.max(sentences[Math.max(last - 3, 0)]?.start ?? 0, end - LONGEST), end);
  const span = [...tail.matchAll(MATHS)].at(-1);
  const endsReply = span && /^(?: ?[a-z]{2,12}){0,2}[.*\s]*$/.test(tail.slice(span.index + span[0].length));
  const typed = sentences[last]?.written
    .slice(-LONGEST)
    .match(/.*(?:\b(?:is|are|equals|to|get)\b|(?<![!<>])=):? (.+)$/)?.[1];
  const written = endsReply
    ? span[0]
    : span?.index === undefined || !sentences[last]?.written.includes(span[0])
      ? typed
      : undefined;
  const answer =
    written && resultOf(written.replace(/^.*(?<![!<>])=(?=[^=]*$)/s, (left) => (left.includes(",") ? left : "")));
  if (answer && !hasWords(answer))
    return [{ first: last, last, answer, kind: written?.includes("=") ? "worked" : "concluded" }];
  // The reader of numbers would take one number out of a larger expression.
  return numberStatements(sentences, question).filter(
    ({ last }) => !/[\\^√π]|\d[a-z]\b|\(.*,.*\)/.test(sentences[last]?.written ?? ""),
  );
}

/** The statements of a reply to a question that asks for an expression. The last one is its answer. */
export function expressionStatements(sentences: Sentence[], question: string, reply: string): Statement[] {
  const boxes = boxed(reply, sentences);
  const inBox = new Set(boxes.flatMap(({ first, last }) => [first - 1, first, last]));
  const cueing = [...sentences.keys()].filter(
    (index) => !inBox.has(index) && /answer/i.test(sentences[index]?.text ?? ""),
  );
  const cues = cueing.slice(-MOST_STATEMENTS).flatMap((index) => cued(reply, sentences, index));
  const statements = [...boxes, ...cues].sort((one, other) => one.first - other.first);
  if (statements.length > 0) return statements;
  const bare = opening(sentences);
  return bare.length > 0 ? bare : closing(reply, sentences, question);
}
