import { findVerb } from "./find-verb.js";
import { auxiliary, listedVerb } from "./verbs.js";
import { CONJUNCTIONS, OPENERS, PREPOSITIONS, PRONOUNS, RELATIVES, SUBORDINATORS, type Word } from "./words.js";

const textOf = (words: Word[]) => words.map((word) => word.text).join(" ");
const hasVerb = (words: Word[]) => words.some(({ text }) => auxiliary(text) ?? listedVerb(text));
const wordsIn = (phrase: string) => phrase.trim().split(" ").length;

const CONCLUDING =
  /^(?:[,;] (?:and )?(?:so(?! (?:that|as|long|far)\b)|therefore|thus|hence)|and (?:so|therefore|thus|hence)|, which (?:means|implies) that) (?:, )?/;

/** Words that vouch for what follows them, so that what follows is the assertion. */
const VOUCHING = new RegExp(
  "^(?:(?:we|i|you) (?:(?:can|also|already|now|only|then|still|therefore|\\w+ly) )*" +
    "(?:know|conclude|infer|deduce|derive|see|say|determine|establish|confirm|are (?:also )?(?:told|given))" +
    "|it (?:also )?(?:follows|(?:is|can be) (?:also )?(?:given|stated|clear|known|concluded|inferred|deduced))" +
    "|(?:this|that|it) (?:also )?(?:means|implies)|note) that ",
);

function afterLastConclusion(words: Word[]): Word[] {
  for (let at = words.length - 1; at > 0; at--) {
    const link = CONCLUDING.exec(`${textOf(words.slice(at, at + 5))} `)?.[0];
    const rest = link ? words.slice(at + wordsIn(link)) : [];
    const opening = rest[0]?.text ?? "";
    const hasSubject =
      !/ing$/.test(opening) && !listedVerb(opening) && (auxiliary(opening)?.subject ?? !auxiliary(opening));
    if (link && hasSubject && findVerb(withoutLeadIn(rest)) !== undefined) return rest;
  }
  return words;
}

/** What follows "If ... then", "Since ...," or "From this,". */
function afterIntroduction(words: Word[]): Word[] | undefined {
  const parts = words.flatMap(({ text }, at) => (text === "," || text === "then" ? [words.slice(at + 1)] : []));
  const isClause = (part: Word[]) => {
    const opening = part[0]?.text ?? ",";
    if (opening === "," || CONJUNCTIONS.has(opening) || (RELATIVES.has(opening) && opening !== "that")) return false;
    return opening === "then" || /^(?:if|since)$/.test(opening) || findVerb(withoutOpeners(part)) !== undefined;
  };
  const clauses = parts.filter(isClause);
  // In "since A, B, and C, D" the clause B is one of a list of reasons.
  const inList = (part: Word[], later: Word[] | undefined) =>
    later && /^[^,]* , and /.test(textOf(part.slice(0, -later.length))) && !PRONOUNS.has(part[0]?.text ?? "");
  const then = words.findIndex(({ text }) => text === "then");
  if (words[0]?.text === "if" && then > 0 && words[then - 1]?.text !== "and") return words.slice(then + 1);
  return clauses.find((part, at) => !inList(part, clauses[at + 1]));
}

function withoutOpeners(words: Word[]): Word[] {
  const start = words.findIndex(({ text }) => !OPENERS.has(text) && !/^[,;:]$/.test(text));
  return words.slice(Math.max(start, 0));
}

function withoutLeadIn(sentence: Word[]): Word[] {
  const words = withoutOpeners(sentence);
  const [first = "", second = ""] = words.map((word) => word.text);
  const colon = words.findIndex(({ text }) => text === ":");
  if (colon > 0 && !hasVerb(words.slice(1, colon))) return withoutLeadIn(words.slice(colon + 1));

  const vouching = VOUCHING.exec(`${textOf(words.slice(0, 8))} `)?.[0];
  const vouched = vouching ? words.slice(wordsIn(vouching)) : [];
  if (hasVerb(vouched)) return withoutLeadIn(vouched);

  const participle = /^(?!\w*thing$)\w+ing$/.test(first) && findVerb(words) === undefined;
  const introduced =
    SUBORDINATORS.has(first) || PREPOSITIONS.has(first) || participle || (/ly$/.test(first) && second === ",");
  const rest = introduced ? afterIntroduction(words) : undefined;
  return rest ? withoutLeadIn(rest) : words;
}

/** The words from the subject of the concluding clause, or else of the main one, to the end of the sentence. */
export const mainClause = (sentence: Word[]) => withoutLeadIn(afterLastConclusion(sentence));
