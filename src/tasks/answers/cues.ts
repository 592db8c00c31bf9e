import { FOREIGN_CUE } from "./languages.js";
import type { Sentence } from "./sentences.js";

/** What leads from "the answer" to its value: "is", ":", "(yes or no) is", "to the problem would be". A quotation may hold its own "is". */
export const LEADS_TO = String.raw`(?: \([^()]{2,60}\))?(?:(?:,? (?:to|for|of|in|from|among|here|then|therefore|that|which|based)\b(?:"[^"]{0,300}"|[^"=:?]){0,150}?)? (?:is|was|equals|(?:would|should|must|will|has to|seems to|appears to) be)\b| ?[:=]| -(?= ))`;

export const THE_ANSWER = String.raw`\b(?<!\b(?:wrong|incorrect|previous|earlier|original|first|initial) )answer(?! (?:to|for)\b(?<=(?:find|get|calculate) the answer \w+))`;

/** Only a degenerate sentence holds more, and reading each one would take quadratic time. */
export const MOST_CUES = 4;

/** Words and marks that may stand before the value. */
export const FILLER =
  /^(?:[\s:,="'<⟦~≈—]|\.{2,}|- (?=\D)|(?:correct|right):|(?:indeed|actually|therefore|thus|then|still|also|clearly|simply|just|definitely|probably|(?:most )?likely|exactly|approximately|approx\.|about|around|roughly|equal to|in fact|of course|as follows)(?![a-z])){0,20}/i;

/** The model takes back what it has said. "Wait, let me check" does not. */
export const RETRACTION =
  /^(?:(?:oh|but|hmm|no),? )?(?:wait|no|actually|sorry)[,.!:—]+ ?(?:no\b|-?[\d.,]+$|it(?:'s| is| should be)|make that)|\b(?:I meant?[ ,]|I made an? (?:\w+ )?(?:mistake|error)|I was wrong|I forgot|I mis(?:calculated|read|counted)|my (?:mistake|bad)|(?:that|this)(?:'s| is| was) (?:wrong|incorrect|not (?:right|correct))|correction:|let me (?:recalculate|redo|try again)|oops|scratch that|on second thought)/i;

export const CONCLUDING =
  /^(?:so|therefore|thus|hence|in (?:total|all|summary|conclusion)|finally|altogether|overall)\b/i;

export const REFUSAL =
  /^(?:cannot|can't|can not|(?:I|we) (?:cannot|can't|do not|don't)|not (?:sure|enough|possible|known|given|listed)|unknown|unclear|undefined|impossible|insufficient|none of|neither|n\/a|no (?:answer|solution|idea))\b/i;

const WRITTEN_CUE = new RegExp(
  String.raw`${THE_ANSWER}\*{0,2}${LEADS_TO}|^[#* ]*(?:final )?answer\**\s*$|^#### (?=\S{1,30}$)`,
  "gi",
);

/** Where the value starts in a sentence as it was written, for answers whose markup is part of them. */
export function lastCueEnd({ text, written }: Sentence): number | undefined {
  // `text` has lost what the sentence only quotes or supposes.
  if (!/answer/i.test(text) || (text.endsWith("?") && !/^answer[:=]/i.test(text))) return undefined;
  const from = Math.max(written.length - 2000, 0);
  const ends = [WRITTEN_CUE, FOREIGN_CUE].flatMap((cue) =>
    [...written.slice(from).matchAll(cue)].map(({ index, 0: words }) => from + index + words.length),
  );
  return ends.length > 0 ? Math.max(...ends) : undefined;
}
