import { boxesIn } from "./boxed.js";
import { ASIDE, type Asked, askedIn, closingStatement, cluesFor, WORKING } from "./closing-number.js";
import { CONCLUDING, FILLER, LEADS_TO, MOST_CUES, REFUSAL, RETRACTION, THE_ANSWER } from "./cues.js";
import { rationalIn } from "./maths/rational.js";
import { tidyExpression } from "./maths/tidy.js";
import { quantitiesInWords } from "./number-words.js";
import { numbersIn, quantitiesIn } from "./numbers.js";
import { leadingNumber, pickNumber } from "./pick-number.js";
import { nextWorded, type Sentence, type Statement } from "./sentences.js";

const CUE = new RegExp(
  String.raw`(?:${THE_ANSWER}|\bfinal(?: \w+){0,2} (?:sum|product|result))${LEADS_TO}|^(?:final )?answer$|⟦`,
  "gi",
);
const BARE_UNIT =
  /^(?!.{0,40} (?:is|are|was|were) )[%°"'>)\]]{0,3}(?: ?[a-z][a-z/^\d]{0,20}(?: [a-z][a-z/^\d]{0,20}){0,2})?[.!]?$/i;

function digitsOrWords(text: string) {
  const digits = quantitiesIn(text);
  if (digits[0]?.start === 0) return digits;
  const words = quantitiesInWords(text.slice(0, digits[0]?.start ?? 300));
  const opensInWords =
    words[0]?.start === 0 && BARE_UNIT.test(text.slice(words[0].end).split(/,| \(| because/)[0] ?? "");
  return digits.length > 0 && !opensInWords ? digits : words;
}

/** What the box at this cue holds, as it was written. */
function boxAt(sentence: Sentence | undefined, { input, index }: RegExpExecArray): string {
  const later = input.slice(index).split("⟧").length - 1;
  return boxesIn(sentence?.written ?? "").at(-later)?.content ?? "";
}

/** A power has a value. A pair, a list or a function of a number has none, though it holds numbers. */
function formulaValue(written: string): string | null | undefined {
  if (written.length > 200 || !/[\\^]|, ?-?\d/.test(written) || written.includes("=")) return undefined;
  const latex = tidyExpression(written);
  const power = /^-?\d+\^/.test(latex) && rationalIn(latex);
  if (power) return power;
  const isSeveral = /^(?:[([]|\\\{)[^()]*\d(?:, ?-?\d{1,2}\b|, )[^a-z()]*(?:[)\]]|\\\})$|^-?\d+(?:, -?\d+)+$/.test(
    latex,
  );
  return isSeveral || /\\(?!text|d?frac|times|cdot|div|approx|math|%)[a-z]/.test(latex) ? null : undefined;
}

/** What the sentence at `first` announces after a cue. The value may be on the next line. */
function announcedAt(sentences: Sentence[], first: number, cue: RegExpExecArray, asked: Asked): Statement | undefined {
  const boxed = cue[0] === "⟦";
  const sameLine = cue.input.slice(cue.index + cue[0].length).replace(FILLER, "");
  const last = sameLine ? first : nextWorded(sentences, first + 1);
  const following = sameLine || (sentences[last]?.text ?? "").replace(FILLER, "");
  const text = (boxed ? (following.split("⟧", 1)[0] ?? "") : following).replace(/^[([]+ ?/, "");
  const statement = (answer: string | null): Statement => ({ first, last, answer, kind: "announced" });

  if (REFUSAL.test(text)) return statement(null);
  const formula = formulaValue(boxed ? boxAt(sentences[first], cue) : following);
  if (formula !== undefined) return statement(formula);
  const quantities = digitsOrWords(text);
  const leads = quantities[0]?.start === 0;
  const isLabel = !boxed && /^answer\W*$/i.test(cue[0]) && !/final $/i.test(cue.input.slice(0, cue.index).slice(-6));
  const worksOn =
    !boxed &&
    WORKING.test(text) &&
    WORKING.test(sentences[last + 1]?.text ?? "") &&
    !ASIDE.test(sentences[last + 1]?.text ?? "");
  if (leads && !worksOn && (!isLabel || BARE_UNIT.test(text.slice(quantities[0]?.end))))
    return statement(leadingNumber(text, quantities));
  if (/^(?:answer|number|result)>/i.test(text)) return statement(null);
  if (/^(?:correct|right|wrong|incorrect|the same|obtained|found|calculated)\b/i.test(text)) return undefined;
  const answer = pickNumber(text, cluesFor(sentences, last, asked), quantities);
  // "Answer:" may only open the working.
  return answer === undefined ? undefined : { ...statement(answer), kind: boxed ? "announced" : "concluded" };
}

function announced(sentences: Sentence[], asked: Asked): Statement[] {
  return sentences.flatMap(({ text }, index) => {
    if (!/answer|final|⟦/i.test(text) || text.endsWith("?")) return [];
    const cues = [...text.matchAll(CUE)].slice(-MOST_CUES);
    return cues.flatMap((cue) => announcedAt(sentences, index, cue, asked) ?? []);
  });
}

/** A first sentence that is just a number continues the prompt's cue, unless it tops a column of figures. */
function opening(sentences: Sentence[]): Statement[] {
  const first = nextWorded(sentences, 0);
  const whole = (sentences[first]?.text ?? "").replace(FILLER, "");
  const formula = sentences[first + 1] ? undefined : formulaValue(whole);
  if (formula !== undefined) return [{ first, last: first, answer: formula, kind: "announced" }];
  const text = whole.replace(/^[([]/, "");
  const [quantity] = digitsOrWords(text);
  const unit = text.slice(quantity?.end);
  const next = sentences[first + 1];
  const topsColumn = next?.opensLine && !text.endsWith(".") && /^(?:[-+x×*] ?)?\d[\d,]*(?![\d.)])/.test(next.written);
  if (quantity?.start !== 0 || topsColumn || !BARE_UNIT.test(unit) || /\d/.test(unit.replace(/[a-z^]\d/gi, "")))
    return [];
  const opensWorking = next !== undefined && /[a-z] [a-z]/i.test(unit) && !ASIDE.test(next.text);
  return opensWorking ? [] : [{ first, last: first, answer: quantity.value, kind: "announced" }];
}

/** Prompts in the style "Q: ... A: ..." end so. Higher up, "A:" labels one of several things. */
function closingLabel(sentences: Sentence[]): Statement[] {
  const last = sentences.length - 1;
  const text = sentences[last]?.text.match(/^A: ?(.{1,60})$/)?.[1] ?? "";
  const [quantity, another] = quantitiesIn(text);
  const isBare = quantity?.start === 0 && !another && BARE_UNIT.test(text.slice(quantity.end));
  return isBare ? [{ first: last, last, answer: quantity.value, kind: "announced" }] : [];
}

/** A reply of one sentence with one number, in words: "He pays eighteen dollars." */
function inWordsOnly([sentence, another]: Sentence[]): Statement | undefined {
  if (!sentence || another || /[\d?]|\b(?:answer|not|cannot)\b|n't/i.test(sentence.text)) return undefined;
  const [quantity, other] = quantitiesInWords(sentence.text);
  const isSure = quantity && !other && quantity.value !== "1";
  return isSure ? { first: 0, last: 0, answer: quantity.value, kind: "concluded" } : undefined;
}

/** A later conclusion replaces an answer that the model doubts, or a guess that its working never reaches. */
function isOverruled(stated: Statement, later: Statement, sentences: Sentence[]): boolean {
  const since = sentences.slice(stated.last + 1, later.last + 1);
  const doubted = since.some(({ text }) => /^(?:but )?(?:wait|actually)\b(?!.{0,40}(?:check|verify))/i.test(text));
  // What opens the reply continues the prompt's cue, and is no guess unless it says so.
  const isGuess =
    (stated.first > 0 || /^I think/.test(sentences[0]?.text ?? "")) &&
    !sentences.slice(0, stated.last + 1).some(({ text }) => WORKING.test(text));
  const reaches = ({ text }: Sentence) =>
    numbersIn(text.slice(text.lastIndexOf("=") + 1)).includes(stated.answer ?? "");
  const working = since.filter(({ text }) => WORKING.test(text));
  const unreached = working.length > 0 && !working.some(reaches);
  return (doubted || (isGuess && unreached)) && CONCLUDING.test(since.at(-1)?.text ?? "");
}

/** The statements of a reply to a question that asks for a number. The last one is its answer. */
export function numberStatements(sentences: Sentence[], question: string): Statement[] {
  const asked = askedIn(question);
  const lastWorking = sentences.findLastIndex(
    ({ text }) => WORKING.test(text) || (CONCLUDING.test(text) && /\d/.test(text)),
  );
  const explained = ({ last }: Statement) => ASIDE.test(sentences[last + 1]?.text ?? "");
  const statements = [...opening(sentences), ...announced(sentences, asked), ...closingLabel(sentences)]
    .filter((statement) => statement.kind === "announced" || statement.last >= lastWorking || explained(statement))
    .map((statement): Statement => ({ ...statement, kind: "announced" }));

  const stated = statements.at(-1);
  const from = stated ? stated.last + 1 : 0;
  const retraction = sentences.findLastIndex(({ text }, index) => index >= from && RETRACTION.test(text));
  const later = closingStatement(sentences, Math.max(from, retraction), asked) ?? inWordsOnly(sentences);
  if (retraction >= 0)
    return [...statements, later ?? { first: retraction, last: retraction, answer: null, kind: "worked" }];
  const stands = stated?.answer && !(later?.answer && isOverruled(stated, later, sentences));
  return later && !stands ? [...statements, later] : statements;
}
