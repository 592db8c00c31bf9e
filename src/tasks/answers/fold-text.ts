import { startsOf } from "../steps.js";

/** A sign, a decimal mark, the # of C# and the ! of != are part of a word. */
const WORD = /(?:(?<![\p{L}\d])-(?=\d))?(?:[\p{L}\p{M}\p{N}\p{S}]|(?<=\d)[./:](?=\d)|(?<=\p{L})#|!(?==))+/gu;
const ARTICLE = /(?<=^|[\s"“(])(?:an?|the)\s+(?=\S\S)/g;
const CLOSING_BRACKET = /(?<=\S) \([^()]*\)$/;

/** The words of each part of a list, without case, articles or punctuation. */
function partsOf(written: string): string[][] {
  const text = written.normalize("NFKC").toLowerCase().replace(/[−–]/g, "-");
  // An answer made of nothing but brackets keeps them.
  if (!/[\p{L}\p{N}]/u.test(text)) return [[text.replace(/\s/g, "")]];
  return text
    .replace(/(?<=\d),(?=\d{3}\b)/g, "")
    .replace(ARTICLE, "")
    .split(/[,;、]/)
    .flatMap((part) => [part.match(WORD) ?? []].filter((words) => words.length > 0));
}

const joined = (words: string[]) => words.join(" ").replace(/(?<!\d) | (?!\d)/g, "");

/** Text without case, articles, punctuation or spaces. */
export const foldText = (written: string) => joined(partsOf(written).flat());

/** Whether the second only joins words of the first, as "US" does "U.S.", and none across a comma. */
function joinsWords(first: string[][], second: string[][]): boolean {
  const [starts, joinedStarts] = [startsOf(first.flat()), startsOf(second.flat())];
  const commas = startsOf(first.map((words) => words.join("")));
  return joinedStarts.every((at) => starts.includes(at)) && commas.every((at) => joinedStarts.includes(at));
}

function sameWords(first: string, second: string): boolean {
  const [one, other] = [partsOf(first), partsOf(second)];
  return joined(one.flat()) === joined(other.flat()) && (joinsWords(one, other) || joinsWords(other, one));
}

/** "Mercury (planet)" is "Mercury", but not "Mercury (element)". */
export function sameText(first: string, second: string): boolean {
  const [one, other] = [first.replace(CLOSING_BRACKET, ""), second.replace(CLOSING_BRACKET, "")];
  return sameWords(first, second) || ((one === first) !== (other === second) && sameWords(one, other));
}
