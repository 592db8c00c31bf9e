import { lastBoxed } from "./boxed.js";
import { lastCueEnd } from "./cues.js";
import { foldText } from "./fold-text.js";
import { type Sentence, type Statement, sentenceAt } from "./sentences.js";

export const LONGEST_TEXT = 500;

const OPENER = String.raw`(?:It|This|That|The|He|She|They|I|We|So|Yes|No|Wait)\b`;
/** More of a name or a date: capitals and figures, to the end of the sentence. */
const MORE_NAME = String.raw`(?:(?:[\p{Lu}\d&"(][^\s.]*|of|the|and|de)(?: |(?=\.|$))){1,9}(?:\.|$)`;
const ABBREVIATION = String.raw`(?<![\p{L}\d])(?:\p{Lu}|Mrs?|Ms|Dr|St|Mt|Jr|Sr|vs?)`;
/** These may also end a sentence, so they hold it open only for more of a name, as in "Warner Bros. Records". */
const IN_NAMES = String.raw`(?<![\p{L}\d])(?:Bros|Inc|Co|Corp|Ltd|Dept|Univ|Vol|Pt|Op|Ste|Ft|Ave|Prof|Rev|Fr|Hon|Pres|Gov|Sen|Rep|Adm|Gen|Brig|Col|Maj|Capt|Lt|Sgt|Cpl|Pvt|[ap]\.m)`;
/** Before small letters or figures, any short word may be an abbreviation: "Acme Inc. of Ohio", "Jan. 5". */
const GOES_ON = String.raw`(?<=${IN_NAMES}\. )${MORE_NAME}|(?<=(?<![\p{L}\d'’])\p{L}{1,4}\. )(?:\p{Ll}|(?=[\d&(])${MORE_NAME})`;
const SENTENCE_END = new RegExp(String.raw`\.(?=\s*$| ${OPENER})|(?<!${ABBREVIATION})\. (?!${GOES_ON})|。`, "u");
const REMARK = new RegExp(
  [
    String.raw`,? (?:because|since|as (?:it|he|she|they))\b|[,;] (?:which|who|where|as|but|not|so)\b`,
    // A clause, where a list would go on with its next member.
    String.raw`[,;] (?=[a-z]|I )(?=[^,;.]{0,80}\b(?:is|are|was|were|has|have|had|it|they|he|she|both|I|we)\b)`,
    String.raw`(?<=^(?:[Yy]es|[Nn]o))(?:[,;] (?=[^,]+ [a-z])|\. (?!\d))| \((?:an?|the|in|as|it|not|also|or|which|because|since) (?![^)]*\) \S)| [-–—] (?!${MORE_NAME})`,
  ].join("|"),
  "u",
);
/** Emphasis or quotes round the whole answer, and not round a part of it, as in '"Dusty" Malone'. */
const SET_OFF =
  /^(?:\*\*([^*]+)\*\*|\*([^*]+)\*|`([^`]+)`|["“]([^"”]+)["”])(?!,? (?:and|or) |,? ["“*`]|\*|'| [\p{Lu}\d]|(?<=["”]) (?!(?:is|was|by|from)\b))/u;
const HEDGE = /^(?:(?:therefore|thus|then|clearly|probably|(?:most )?likely|definitely|actually|indeed),? )+/;
// These go on in small letters, where a title such as "I Don't Care" or "Wrong Turn" does not.
const DECLINES =
  /^(?:I|[Ww]e) (?:cannot|can't|do not|don't|am not)\b|^(?:I'm n|[Nn])ot (?:sure|enough)\b|^[Cc]annot be\b|<<[a-z ]+>>|^(?:n\/a|N\/A)$/;
const OPENS_PROSE =
  /^(?:[Ll]et(?:'s)?|[Ff]irst(?=,| (?:we|I|let)\b)|[Ss]ure|[Oo]kay|O[Kk]|[Ww]ell|[Tt]o \w+(?= (?:the|this) )|I|[Ww]e)(?:[,!']| [a-z])|^(?:[Ss]tep \d|(?:[Ss]ure|[Oo]kay|O[Kk])$)|:$|^\S+ [a-z].*\?$/;
const NO_ANSWER = /^(?:correct|right|wrong|incorrect|found|obtained) \w|^(?:as follows|the same)\b/;
const LONGEST_PHRASE = 6;

/** The phrase that opens the text. */
function leadingPhrase(following: string): string {
  const [line = ""] = following
    .replace(/^(?:[\s:]|\*\*(?=[\s:]))+/, "")
    .replace(HEDGE, "")
    .split(/\s*\n|\s+$/, 1);
  const box = /^[$\\([ ]*\\boxed/.test(line) ? lastBoxed(line) : undefined;
  const setOff =
    box?.replace(/\\[a-z]+\{([^{}]*)\}/g, "$1").replace(/\\ /g, " ") ?? line.match(SET_OFF)?.slice(1).join("");
  if (setOff !== undefined) return leadingPhrase(setOff);
  const phrase = line.split(REMARK, 1)[0]?.split(SENTENCE_END, 1)[0] ?? "";
  return phrase.replace(/\*\*|\.$/g, "").trim();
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
  if (NO_ANSWER.test(phrase)) return [];
  const last = sentenceAt(sentences, sentence.start + end + Math.max(following.indexOf(phrase), 0) + phrase.length - 1);
  const headsWorking =
    /:\W*$/.test(sentence.written.slice(0, end)) && (last < sentences.length - 1 || phrase.endsWith(":"));
  if (headsWorking && OPENS_PROSE.test(phrase) && !DECLINES.test(phrase)) return [];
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
export function textStatements(sentences: Sentence[], question: string, reply: string): Statement[] {
  const statements = [...sentences.keys()].flatMap((index) => announced(reply, sentences, index, question));
  return statements.length > 0 ? statements : unannounced(reply, sentences, question);
}
