import { normaliseFraction } from "./fractions.js";
import { type Quantity, SCALES } from "./numbers.js";

const SMALL =
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(
    " ",
  );
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const PARTS = "half third fourth fifth sixth seventh eighth ninth tenth".split(" ");

const COUNT = `(?:${[...SMALL, ...TENS].join("|")})\\b`;
const SCALE = `(?:${Object.keys(SCALES).join("|")})\\b`;
const WHOLE = `(?:${COUNT}|a ${SCALE})(?:[ -](?:${COUNT}|${SCALE})|(?<=${SCALE})(?:,| and) ${COUNT}){0,30}`;
const PART = `(?:${PARTS.join("|")}|quarter)`;
const IN_WORDS = new RegExp(
  // In "no one" and "one of them", "one" is a pronoun.
  String.raw`\b(?=[aefmnostz])(?<!\b(?:no|the|this|that|each|which) )(?!one (?:of|that|which|more thing|way)\b)(?<sign>negative |minus )?` +
    `(?:(?<whole>${WHOLE}) and (?=(?:an?|${COUNT})[ -]${PART}))?` +
    String.raw`(?:(?:an? |(?<top>${COUNT})[ -])(?<part>${PART})s?\b|(?<count>${WHOLE})(?: point(?<decimals>(?: ${COUNT}){1,30}))?)`,
  "g",
);

function wholeNumber(words: string): bigint {
  let [total, group] = [0n, 0n];
  for (const word of words.split(/[ ,-]+/)) {
    const zeros = SCALES[word];
    if (zeros === 2) group = (group || 1n) * 100n;
    else if (zeros) [total, group] = [total + (group || 1n) * 10n ** BigInt(zeros), 0n];
    else group += BigInt(TENS.includes(word) ? TENS.indexOf(word) * 10 + 20 : Math.max(SMALL.indexOf(word), 0));
  }
  return total + group;
}

function exactValue({
  sign,
  whole = "",
  top = "one",
  part,
  count = "",
  decimals = "",
}: Record<string, string>): string {
  const direction = sign ? -1n : 1n;
  if (part) {
    const bottom = BigInt(part === "quarter" ? 4 : PARTS.indexOf(part) + 2);
    return normaliseFraction(direction * (wholeNumber(whole) * bottom + wholeNumber(top)), bottom);
  }
  const digits = decimals.split(" ").slice(1).map(wholeNumber).join("");
  return normaliseFraction(direction * BigInt(`${wholeNumber(count)}${digits}`), 10n ** BigInt(digits.length));
}

/** Numbers written in English words: "forty-two", "one hundred and five", "two and a half". */
export function quantitiesInWords(unmarked: string): Quantity[] {
  return [...unmarked.toLowerCase().matchAll(IN_WORDS)].map(({ index, 0: words, groups = {} }) => ({
    start: index,
    end: index + words.length,
    value: exactValue(groups),
  }));
}
