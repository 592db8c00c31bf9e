import { lastBoxed } from "./boxed.js";
import { lastCueEnd } from "./cues.js";
import { foldText } from "./fold-text.js";
import { type Sentence, type Statement, sentenceAt } from "./sentences.js";

export const LONGEST_TEXT = 500;

/** A full stop after an initial or a title ends the answer only if a new sentence plainly starts. */
const SENTENCE_END =
  /(?<!\b(?:\p{Lu}|Mrs?|Ms|Dr|St|Mt|Jr|Sr|No|vs))\.(?=\s|$)|\.(?=\s*$| (?:It|This|That|The|He|She|They|I|We)\b)|。/u;
const REMARK =
  /,? (?:because|since|as (?:it|he|she|they))\b|, (?:which|who|where|as|but|not|so)\b|; |(?<=\p{L}) \(\p{L}| [-–—] /u;
const SET_OFF = /^(?:\*\*(.+?)\*\*|\*(.+?)\*|`(.+?)`|["“](.+?)["”])(?!,? (?:and|or) |, ["“*`])/;
const HEDGE = /^(?:(?:therefore|thus|then|clearly|probably|(?:most )?likely|definitely|actually|indeed),? )+/;
const DECLINES =
  /^(?:I|we) (?:cannot|can't|do not|don't|am not)\b|^(?:I'm )?not (?:sure|enough)\b|^cannot be\b|^<<[a-z ]+>>/i;
const OPENS_PROSE = /^(?:let|let's|first|sure|okay|ok|well|to \w+ (?:the|this)|step|I|we)\b|[:?]$/i;
const NO_ANSWER = /^(?:correct|right|wrong|incorrect|as follows|the same|found|obtained)\b/i;
const LONGEST_PHRASE = 6;

/** The phrase that opens the text. */
function leadingPhrase(following: string): string {
  const [line = ""] = following
    .replace(/^(?:[\s:]|\*\*(?=[\s:]))+/, "")
    .replace(HEDGE, "")
    .split("\n", 1);
  const box = /^[$\\([ ]*\\boxed/.test(line) ? lastBoxed(line) : undefined;
  const setOff =
    box?.replace(/\\[a-z]+\{([^{}]*)\}/g, "$1").replace(/\\ /g, " ") ?? line.match(SET_OFF)?.slice(1).join("");
  const phrase = setOff ?? line.split(SENTENCE_END, 1)[0]?.split(REMARK, 1)[0] ?? "";
  return phrase.replace(/\*\*|<\/answer>|\.$/g, "").trim();
}

const wordsIn = (text: string) => text.split(/\s+/).map(foldText).filter(Boolean);

/** Paris, from "The capital is Paris" or "Paris is the capital": the side that does not just repeat the question. */
function withoutRestatement(phrase: string, question: string): string {
  const [, subject, complement] =
    phrase.match(/^(?:(?:so|therefore|thus|hence),? )?(.+) (?:is|was|are|were) (.+)$/i) ?? [];
  if (!subject || !complement) return phrase;
  const asked = new Set([...wordsIn(question), "it", "that", "this", "the", "a", "an", "of"]);
  const repeats = (side: string) => wordsIn(side).filter((word) => asked.has(word)).length / wordsIn(side).length;
  if (Math.max(repeats(subject), repeats(complement)) < 0.6) return phrase;
  return leadingPhrase(
    repeats(subject) >= repeats(complement)
      ? complement.replace(/^\w+ed by |^(?:\w+ )?(?:in|by) (?=\p{Lu}|\d)/u, "")
      : subject,
  );
}

function announced(reply: string, sentences: Sentence[], index: number, question: string): Statement[] {
  const sentence = sentences[index];
  if (!sentence) return [];
  const box = sentence.written.lastIndexOf("\\boxed");
  const end = box < 0 ? lastCueEnd(sentence) : box;
  if (end === undefined) return [];
  const following = reply.slice(sentence.start + end, sentence.start + end + LONGEST_TEXT);
  const phrase = leadingPhrase(following);
  const isLabel = /:\W*$/.test(sentence.written.slice(0, end));
  if (NO_ANSWER.test(phrase) && / \w/.test(phrase)) return [];
  if (isLabel && OPENS_PROSE.test(phrase) && !DECLINES.test(phrase)) return [];
  const last = sentenceAt(sentences, sentence.start + end + Math.max(following.indexOf(phrase), 0) + phrase.length - 1);
  const answer = phrase === "" || DECLINES.test(phrase) ? null : withoutRestatement(phrase, question);
  return [{ first: index, last: Math.max(last, index), answer, kind: "announced" }];
}

/** With no cue: a short phrase that opens the reply, its only line, or a last sentence that completes the question. */
function unannounced(reply: string, sentences: Sentence[], question: string): Statement[] {
  const phraseAt = (index: number) => {
    const start = sentences[index]?.start ?? 0;
    const phrase = leadingPhrase(reply.slice(start, start + LONGEST_TEXT));
    return phrase === "" || OPENS_PROSE.test(phrase) || DECLINES.test(phrase) ? undefined : phrase;
  };
  const statement = (index: number, answer: string): Statement[] => [
    { first: index, last: index, answer, kind: "concluded" },
  ];
  const last = sentences.length - 1;
  if (last < 0) return [];
  const opening = phraseAt(0);
  const isShort =
    opening && wordsIn(opening).length <= LONGEST_PHRASE && !/ (?:is|was|are|were|has|have|had) |^\d+$/.test(opening);
  if (isShort) return statement(0, opening);
  for (const index of [last, 0]) {
    const phrase = phraseAt(index);
    const answer = phrase && withoutRestatement(phrase, question);
    if (answer && (answer !== phrase || last === 0)) return statement(index, answer);
  }
  return [];
}

/** The statements of a reply to a question that asks for a short text. The last one is its answer. */
export function textStatements(reply: string, sentences: Sentence[], question: string): Statement[] {
  const statements = [...sentences.keys()].flatMap((index) => announced(reply, sentences, index, question));
  return statements.length > 0 ? statements : unannounced(reply, sentences, question);
}
