import { CONCLUDING, LEADS_TO, MOST_CUES, RETRACTION, THE_ANSWER } from "./cues.js";
import { numberStatements } from "./number-statements.js";
import { leadingOption, type Option, optionsNamedIn, optionWithValue } from "./options.js";
import { nextWorded, type Sentence, type Statement } from "./sentences.js";

const BEST = String.raw`(?:correct|right|best|final|most \w+|closest|chosen|selected)`;
const CHOOSING = String.raw`\b(?:I|we)(?:'d|'ll| would| will| should| must)? (?:choose|chose|pick|select|go with|say|(?:think|believe) it(?:'s| is)(?= \(?[A-Z]\b))\b`;
const CUE = new RegExp(
  String.raw`(?:${THE_ANSWER}(?: choice| option)?|\b(?:${BEST}|my) (?:option|choice)|^(?:option|choice)(?= ?:))${LEADS_TO}|^(?:final )?answer$|${CHOOSING}|⟦`,
  "gi",
);
const SECOND_THOUGHT =
  /(?:^|[,;—.] ?)(?:(?:oh|wait|no|actually|sorry|oops|I meant?|correction|make that|on second thought)\b[,.!:— ]{1,3}){1,4}(?:it(?:'s| is| should be| must be))?/gi;
const NAMED_FIRST = String.raw`(?:^|[,;:] |\b(?:so|therefore|thus|hence|but|that|think|believe|only) )(?=[^,;:]{1,300}? (?:is|would be|must be|seems) `;
const IS_THE_ANSWER = new RegExp(
  String.raw`${NAMED_FIRST}(?:the|my) (?:${BEST} )?(?:answer|option|choice|one)\b)`,
  "gi",
);
const IS_CORRECT = new RegExp(String.raw`${NAMED_FIRST}(?:correct|right|best)\b(?! (?:about|in|that)\b))`, "gi");
const VERDICT = /\b(?:is|are|it's|(?:must|would|should) be)\b:?/gi;
const DOUBT = /\b(?:whether|if|cannot|can't|not|no|never|neither|might|may|could)\b|n't\b|\?$/i;
const LABEL = /^(?:option )?\(?([a-z])[).:](?! (?:is|was) )/i;
/** After "is", with nothing to mark it as a letter. */
const ARTICLE = /^ a(?![)\w])/;
const PART_LABEL = /^\(([a-h])\) (?=(?:\S+ ){2})/;
/** "6x - 24 = 0" arrives at no 0. */
const UNSOLVED = /(?:\d[a-z]\b|\b[a-z](?:\^\d)? ?[-+×/]|[-+×/] ?[a-z]\b)[^=]{0,60}= ?-?[\d./]+\.?$/;
/** Only a degenerate sentence is longer. */
const LONGEST = 1000;

interface Reply {
  sentences: Sentence[];
  options: Option[];
}

/** The text from a place in a sentence on. An option's text may span sentences. */
function textFrom({ sentences }: Reply, index: number, offset: number): string {
  let text = sentences[index]?.text.slice(offset, offset + LONGEST) ?? "";
  for (const next of sentences.slice(index + 1, index + 4)) {
    if (next.opensLine) break;
    text += ` ${next.text.slice(0, LONGEST)}`;
  }
  return text;
}

/** An option's own text may be a question. */
const isQuestion = (text: string) => text.endsWith("?") && !/(?:^|:|\bis) ?\(?[A-Z]\) /.test(text);

const labelOf = (sentence: Sentence) =>
  sentence.opensLine ? sentence.text.match(LABEL)?.[1]?.toUpperCase() : undefined;

/** Whether the line is one of a list of the options, or of a review of them. */
function isListed({ sentences }: Reply, index: number, offset: number): boolean {
  const label = sentences[index]?.text
    .slice(offset)
    .replace(/^[: ]+/, "")
    .match(LABEL)?.[1]
    ?.toUpperCase();
  if (!label) return false;
  const labels = (from: number, to: number) => sentences.slice(Math.max(from, 0), to).flatMap((s) => labelOf(s) ?? []);
  const follows = (a = "", b = "") => a.charCodeAt(0) + 1 === b.charCodeAt(0);
  if (label === "A") return follows(label, labels(index + 1, index + (offset === 0 ? 12 : 2))[0]);
  if (offset > 0) return false;
  return follows(labels(index - 1, index)[0], label) || follows(label, labels(index + 1, index + 2)[0]);
}

function statementAt(reply: Reply, first: number, offset: number, cued: boolean): Statement | undefined {
  const { sentences, options } = reply;
  const sameLine = /[\p{L}\d]/u.test(sentences[first]?.text.slice(offset) ?? "");
  const last = sameLine ? first : nextWorded(sentences, first + 1);
  const start = sameLine ? offset : 0;
  if (isListed(reply, last, start)) return undefined;
  const text = textFrom(reply, last, start).replace(/^[: ]*(?:that )?(?:the (?:statement|conclusion)|it) is /i, "");
  const answer = leadingOption(text, options, cued);
  return answer === undefined ? undefined : { first, last, answer, kind: "announced" };
}

function statementsAfter(reply: Reply, index: number, cue: RegExp, cued: boolean): Statement[] {
  const text = reply.sentences[index]?.text ?? "";
  const cues = isQuestion(text) ? [] : [...text.matchAll(cue)].slice(-MOST_CUES);
  return cues.flatMap((match) => statementAt(reply, index, match.index + match[0].length, cued) ?? []);
}

/** "Option A is wrong" and "(B) would need more" open with an option but do not choose it. */
function standsAlone(reply: Reply, index: number): Statement[] {
  const text = reply.sentences[index]?.text ?? "";
  const discusses =
    /^(?:(?:[Oo]ption|[Cc]hoice) \(?[A-Za-z]\)? (?!because|since)[a-z]|\(?[A-Z]\)? (?:is|was|would|does|says|can|cannot)\b)/;
  const dismisses = /(?:[-:(] ?|\bis )(?:incorrect|wrong|not correct)\W{0,2}$/i;
  const statement = statementAt(reply, index, 0, false);
  if (!statement || isQuestion(text)) return [];
  const isOptionText = reply.options.some(({ names }) =>
    names.some((name) => name.length > 9 && text.toLowerCase().includes(name)),
  );
  return (dismisses.test(text) || discusses.test(text)) && !isOptionText ? [] : [statement];
}

function announced(reply: Reply): Statement[] {
  const { sentences } = reply;
  const opening = nextWorded(sentences, 0);
  let stated = false;
  return sentences.flatMap(({ text }, index) => {
    const retracts = stated && (RETRACTION.test(text) || /^(?:wait|actually)\b/i.test(text));
    const statements = [
      ...(index === opening ? standsAlone(reply, index).filter(({ answer }) => answer !== null) : []),
      ...(/(?:answer|option|choice|one)\b/i.test(text) ? statementsAfter(reply, index, IS_THE_ANSWER, false) : []),
      ...statementsAfter(reply, index, CUE, true),
      ...(retracts ? statementsAfter(reply, index, IS_CORRECT, false) : []),
    ];
    stated ||= statements.length > 0;
    const corrections = stated ? statementsAfter(reply, index, SECOND_THOUGHT, false) : [];
    return [...statements, ...corrections.filter(({ answer }) => answer !== null)];
  });
}

/** "Therefore the statement is false", but not "we cannot say whether it is true". */
function verdictIn(reply: Reply, index: number): Statement | undefined {
  const text = (reply.sentences[index]?.text ?? "").slice(-LONGEST);
  const unquoted = text.replace(/"[^"]*"/g, (quote) => (quote.length > 20 ? "" : quote));
  for (const verb of unquoted.matchAll(VERDICT)) {
    const clause =
      unquoted
        .slice(0, verb.index)
        .split(/[,;] |\b(?:so|but) /)
        .at(-1) ?? "";
    const rest = unquoted
      .slice(verb.index + verb[0].length)
      .replace(/(?<=^ (?:unknown|uncertain)) (?:whether|if)\b.*/, "");
    const answer =
      ARTICLE.test(rest) || DOUBT.test(clause) || /^if /i.test(text) || text.endsWith("?")
        ? undefined
        : leadingOption(rest, reply.options, false);
    if (answer !== undefined) return { first: index, last: index, answer, kind: "concluded" };
  }
  return undefined;
}

/** The one option that a sentence names, if it neither denies nor doubts. */
function onlyNamed(reply: Reply, index: number): Statement | undefined {
  const text = reply.sentences[index]?.text ?? "";
  const [option, another] = optionsNamedIn(text, reply.options);
  if (!option || another || DOUBT.test(text) || /\b(?:wrong|incorrect|out|eliminate)\b/i.test(text)) return undefined;
  const isEverydayWord = option.names.some((name) => /^(?:true|false|yes|no)$/.test(name));
  return isEverydayWord ? undefined : { first: index, last: index, answer: option.letter, kind: "concluded" };
}

/** The one line that holds just an option's letter and its text. */
function optionLine(reply: Reply): Statement | undefined {
  const { sentences, options } = reply;
  const labelled = [...sentences.keys()].filter((index) => sentences[index] && labelOf(sentences[index]));
  const [first] = labelled;
  if (first === undefined || labelled.length > 1) return undefined;
  const text = textFrom(reply, first, 0);
  const letter = leadingOption(text, options, false);
  const label = text.replace(LABEL, "").replace(/\.$/, "").trim();
  if (!letter || leadingOption(label, options, false) !== letter) return undefined;
  const isWhole = options.some(({ names }) => names.some((name) => label.toLowerCase().endsWith(name)));
  const nextLine = sentences.findIndex(({ opensLine }, index) => opensLine && index > first);
  const last = (nextLine < 0 ? sentences.length : nextLine) - 1;
  return isWhole ? { first, last, answer: letter, kind: "concluded" } : undefined;
}

/** The option with the number that the reply arrives at. Working that breaks off arrives at none. */
function byNumber({ sentences, options }: Reply, question: string): Statement | undefined {
  const number = numberStatements(sentences, question).at(-1);
  if (!number) return undefined;
  const breaksOff = number.last < sentences.length - 1 && /[\w,=+-]$/.test(sentences.at(-1)?.text ?? "");
  const isUnfinished =
    number.kind === "worked" && (breaksOff || UNSOLVED.test(sentences[number.last]?.text.slice(-LONGEST) ?? ""));
  return isUnfinished ? undefined : { ...number, answer: optionWithValue(number.answer, options) };
}

/** Where the question has parts (a) and (b), a sentence that opens so works on a part, unless an option's text follows. */
function withoutPartLabels(sentences: Sentence[], question: string, options: Option[]): Sentence[] {
  if (!/\(a\).*\(b\)/s.test(question)) return sentences;
  return sentences.map((sentence) => {
    const text = sentence.text.replace(PART_LABEL, "");
    const choosesIt = /^(?:is|because|since)\b/.test(text) || leadingOption(text, options, false);
    return choosesIt ? sentence : { ...sentence, text };
  });
}

/** Where nothing is announced: the one option called correct, a last line that is an option, or a closing verdict. */
function concluded(reply: Reply, question: string): Statement | undefined {
  const { sentences, options } = reply;
  const approved = sentences.flatMap(({ text }, index) =>
    /correct|right|best/.test(text) ? statementsAfter(reply, index, IS_CORRECT, false) : [],
  );
  if (new Set(approved.map(({ answer }) => answer)).size === 1) return approved.at(-1);

  const last = sentences.findLastIndex(
    ({ text }) => /[\p{L}\d]/u.test(text) && !/^(?:I hope|hope|let me know|great job)/i.test(text),
  );
  const inReview = sentences.slice(0, last).some(labelOf) && !/^\W*[a-z]\W*$/i.test(sentences[last]?.text ?? "");
  const [lastLine] = inReview ? [] : standsAlone(reply, last);
  if (lastLine) return lastLine;
  const line = optionLine(reply);
  if (line && sentences[line.first - 1]?.text.endsWith(":")) return line;

  const conclusion = sentences.findLastIndex(({ text }) => CONCLUDING.test(text));
  const afterConnective =
    conclusion < 0 ? undefined : statementsAfter(reply, conclusion, new RegExp(CONCLUDING, "gi"), false)[0];
  const verdict = verdictIn(reply, last) ?? afterConnective ?? verdictIn(reply, conclusion) ?? line;
  if (verdict) return verdict;
  if (options.every(({ value }) => value !== null)) return byNumber(reply, question);
  return onlyNamed(reply, sentences.length === 1 ? 0 : conclusion);
}

/** The statements of a reply to a question with options. The last one is its answer. */
export function choiceStatements(sentences: Sentence[], question: string, options: Option[]): Statement[] {
  const reply = { sentences: withoutPartLabels(sentences, question, options), options };
  const statements = announced(reply);
  if (statements.length > 0) return statements;
  const conclusion = concluded(reply, question);
  return conclusion ? [conclusion] : [];
}
