export const wordSet = (words: string) => new Set(words.trim().split(/\s+/));

export const AUXILIARIES = wordSet(
  "am is are was were has have had do does did can could may might must shall should will would",
);
export const PRONOUNS = wordSet("i you he she it we they");
export const DETERMINERS = wordSet(`the a an this these those each every all some any no both either neither another
  his her its our their my your many most several few such`);
export const PREPOSITIONS = wordSet(`about above according across after against among as at based before between by
  despite due during for from in into like of on over per regarding through to under unlike upon with within without`);
export const RELATIVES = wordSet("that which who whom whose what where why how");
export const SUBORDINATORS = wordSet(`if since because although though while whereas when whenever unless until once
  whether as given assuming provided`);
export const CONJUNCTIONS = wordSet("and or but nor yet");

/** Words that may come before the subject, and are no part of what is asserted. */
export const OPENERS = wordSet(`so therefore thus hence then however also and but yet now first firstly second secondly
  third thirdly next lastly finally additionally furthermore moreover similarly likewise consequently instead otherwise
  specifically unfortunately overall here again yes nevertheless conversely alternatively indeed rather even`);

const OTHER_ADVERBS = wordSet("also still already always often then therefore thus just even now indeed all both");
const NO_ADVERBS = wordSet("family assembly italy july ally apply imply rely reply supply comply fly likely unlikely");

export const isAdverb = (word: string) => OTHER_ADVERBS.has(word) || (/..ly$/.test(word) && !NO_ADVERBS.has(word));

export interface Word {
  /** In lower case, with a straight apostrophe. A comma counts as a word. */
  text: string;
  start: number;
  end: number;
}

const QUOTED = /"[^"\n]{0,600}"|“[^“”\n]{0,600}”|(?<![\p{L}\d])'\p{L}[^\n]{0,300}?'(?![\p{L}\d])/gu;
const BRACKETED = /\([^()\n]{0,300}\)/g;

/** The text at the same length, with each quotation turned into one word and each bracket into blanks. */
export function masked(text: string): string {
  // A full stop inside the closing quote ends the sentence too.
  const word = (quote: string) => "Q".repeat(quote.length - 1) + (/[.?!]/.test(quote.at(-2) ?? "") ? "§" : "Q");
  return text.replace(QUOTED, word).replace(BRACKETED, (aside) => "¤".repeat(aside.length));
}

export function wordsOf(sentence: string): Word[] {
  return [...masked(sentence).matchAll(/[\p{L}\d§]+(?:(?:['’/-]|(?<=\d)[.,](?=\d))[\p{L}\d]+)*|[,;:]/gu)].map(
    ({ 0: text, index }) => ({ text: text.toLowerCase().replace("’", "'"), start: index, end: index + text.length }),
  );
}
