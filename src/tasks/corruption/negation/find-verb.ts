import { auxiliary, listedVerb } from "./verbs.js";
import { DETERMINERS, isAdverb, PREPOSITIONS, PRONOUNS, RELATIVES, SUBORDINATORS, type Word } from "./words.js";

const endsInS = (word: string) => /[^su'i]s$/.test(word);
const isPlural = (word: string) => endsInS(word) || /^(?:people|children|men|women|these|those|two|three)$/.test(word);
const startsClause = (word: string) =>
  RELATIVES.has(word) || PRONOUNS.has(word) || (SUBORDINATORS.has(word) && !/^(?:given|provided)$/.test(word));
const endsPhrase = (word: string) => startsClause(word) || /^(?:[,;:]|but)$/.test(word);

/** Whether `word` agrees with the words before it, and is not just a noun or participle spelt like a verb. */
function readsAsVerb(subject: string[], word: string, next: string): boolean {
  const last = subject.at(-1) ?? "";
  const standsAlone = subject.length === 1 && /^(?:this|that|these)$/.test(last);
  if (!standsAlone && (DETERMINERS.has(last) || PREPOSITIONS.has(last) || /'s$|^(?:and|or|given)$/.test(last))) {
    return false;
  }
  if (/^(?:of|by)$/.test(next) && !/^consist/.test(word)) return false;
  const tense = listedVerb(word)?.tense;
  if (tense === "past")
    return !(listedVerb(next)?.tense === "third" || (/ed$/.test(word) && /^(?:in|above)$/.test(next)));
  if (tense === "base") return isPlural(last) || subject.includes("and");
  if (!endsInS(word) || PREPOSITIONS.has(word) || DETERMINERS.has(word)) return false;
  if (standsAlone) return true;
  const verbFollows = listedVerb(next) !== undefined && listedVerb(next)?.tense !== "third";
  return tense === "third" ? !verbFollows : /^(?:the|a|an|his|her|its|their)$/.test(next);
}

function verbAfterPronoun(texts: string[]): number | undefined {
  const at = texts.findIndex((word, index) => index > 0 && !isAdverb(word) && word !== "never");
  const word = texts[at] ?? "";
  return auxiliary(word) || listedVerb(word) || endsInS(word) ? at : undefined;
}

/** The subject may hold commas: "red, big things are", "Bob, who is red, is", "A, B, and C are". */
function verbAfterCommas(clause: Word[], comma: number): number | undefined {
  const texts = clause.map((word) => word.text);
  const within = (start: number) => {
    const verb = findVerb(clause.slice(start));
    return verb === undefined ? undefined : start + verb;
  };
  if (comma === 1 && /^(?:things|people)$/.test(texts[3] ?? "")) return within(2);
  const closing = texts.indexOf(",", comma + 1);
  const next = texts[closing + 1] ?? "";
  if (closing < 0) return undefined;
  if (auxiliary(next) || listedVerb(next)?.tense === "third") return auxiliary(next)?.subject ? undefined : closing + 1;
  return next === "and" && closing === comma + 2 ? within(closing + 1) : undefined;
}

/** Where the finite verb is, in a clause that starts with its subject. Undefined if that is not plain. */
export function findVerb(clause: Word[]): number | undefined {
  const texts = clause.map((word) => word.text);
  const first = texts[0] ?? "";
  if (auxiliary(first)?.subject) return 0;
  if (PRONOUNS.has(first)) return verbAfterPronoun(texts);
  if (first !== "that" && startsClause(first)) return undefined;

  // A verb past the start of another clause may belong to that clause.
  const end = texts.findIndex((word, index) => index > 0 && endsPhrase(word));
  const phrase = texts.slice(0, end < 0 ? undefined : end);
  const helper = phrase.findIndex((word, index) => index > 0 && auxiliary(word) && phrase[index - 1] !== "to");
  const lexical = phrase.findIndex((word, index) => {
    const subject = phrase.slice(0, index).filter((each, at) => at === 0 || !(isAdverb(each) || each === "never"));
    return index > 0 && !auxiliary(word) && readsAsVerb(subject, word, texts[index + 1] ?? "");
  });
  if (helper < 0 && lexical < 0) return texts[end] === "," ? verbAfterCommas(clause, end) : undefined;
  if (helper < 0) return lexical;
  if (lexical < 0 || lexical >= helper - 1) return helper;
  // In "the cat sees the dog and is red" the auxiliary is a second verb. In "the test results are" it is the only one.
  const between = phrase.slice(lexical + 1, helper);
  return between.includes("and") || between.includes("or") || DETERMINERS.has(between[0] ?? "") ? lexical : helper;
}
