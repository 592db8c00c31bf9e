import { FILLER, REFUSAL } from "./cues.js";
import { letterOf } from "./letters.js";
import { withoutMarkup } from "./markup.js";
import { quantitiesIn } from "./numbers.js";
import { leadingNumber } from "./pick-number.js";

export interface Option {
  letter: string;
  /** The lower-case texts that name it. */
  names: string[];
  /** Its value, if its text is one number. */
  value: string | null;
}

/** An option named at the start of a text. */
interface Naming {
  /** Null if the letter is out of range or contradicts its text, or the text fits two options. */
  letter: string | null;
  length: number;
}

const UNDECIDED = ["unknown", "uncertain", "undetermined", "indeterminate"];
const NOUN = /^(?:the )?(?:option|choice|letter|answer)(?: letter)? (?=[(["']?[a-z](?![a-z]))/i;
const LETTER = /^[(["'<]{0,2}([a-z])(?![\p{L}\d]|['.-]\p{L})([)\]"'>⟧]{0,2})/iu;
const CLAUSE_ENDS =
  /^(?:$|[ \t]?[\n.,;:!)\]"'<>⟧(/—]| - | (?:because|since|as|based|given|according|but|or|and|are|is (?:the )?(?:correct|right|best|answer))\b)/i;
const ALTERNATIVE = /^[.)"']{0,2}(,? ?\(?(?:or|and\/or|and|&|\/)(?: maybe| possibly| perhaps)? ?|, ?| )/i;
const BUT_RATHER = /^[^\n]{0,200}?(?:\bbut(?: rather)?|\bit(?:'s| is))\b/i;

const comparable = (text: string) => text.toLowerCase().replace(/^(?:an?|the) (?=\S{2})(?!and |or )/, "");

export function optionsFrom(texts: readonly string[]): Option[] {
  const unmarked = texts.map((text) => withoutMarkup(text).replace(/[.!]$/, "").trim());
  const undecided = unmarked.filter((text) => UNDECIDED.includes(text.toLowerCase()));
  return unmarked.map((text, index) => {
    const [quantity, another] = quantitiesIn(text);
    const isNumber = quantity?.start === 0 && !another && text.length - quantity.end < 20;
    return {
      letter: letterOf(index),
      names: undecided.length === 1 && undecided[0] === text ? UNDECIDED : [comparable(text)].filter(Boolean),
      value: isNumber ? quantity.value : null,
    };
  });
}

export function optionWithValue(value: string | null, options: Option[]): string | null {
  const matches = options.filter((option) => value !== null && option.value === value);
  return matches.length === 1 ? (matches[0]?.letter ?? null) : null;
}

/** The longest text wins, so that "red and blue" is not taken for "red". */
function byText(text: string, options: Option[]): Naming | undefined {
  const lower = comparable(text);
  const article = text.length - lower.length;
  let best: Naming | undefined;
  for (const { letter, names } of options) {
    for (const name of names) {
      if (!lower.startsWith(name) || /^[a-z]$/.test(name)) continue;
      const rest = lower.slice(name.length, name.length + 30);
      const ends = CLAUSE_ENDS.test(rest) && !(/\d$/.test(name) && /^[.,/:]\d/.test(rest));
      const length = article + name.length;
      if (ends && length >= (best?.length ?? 0)) best = { letter: length === best?.length ? null : letter, length };
    }
  }
  return best;
}

function byLetter(text: string, options: Option[], cued: boolean): Naming | undefined {
  const noun = text.match(NOUN)?.[0] ?? "";
  const [written, character = "", closing] = text.slice(noun.length).match(LETTER) ?? [];
  if (written === undefined) return undefined;
  const length = noun.length + written.length;
  const rest = text.slice(length);
  const option = options.find(({ letter }) => letter === character.toUpperCase());
  const gap = rest.match(/^[ .,:(—"-]{0,5}/)?.[0] ?? "";
  const label = comparable(rest.slice(gap.length));
  const name = option?.names.find((name) => label.startsWith(name) && !/[\p{L}\d]/u.test(label.charAt(name.length)));
  // "A" and "I" are words too, and other letters may name the people of a puzzle.
  const isLetter = noun || closing || name || CLAUSE_ENDS.test(rest) || (cued && option && /[B-HJ-Z]/.test(character));
  if (!isLetter || /^ is (?:wrong|incorrect|not (?:correct|right))\b/.test(rest)) return undefined;
  // "A) False", where A is "True", says two things.
  const other = name || (/^(?:,| *)$/.test(gap) && !closing) ? undefined : byText(rest.slice(gap.length), options);
  if (other && option?.names.length && /^\W*$/.test(rest.slice(gap.length + other.length)))
    return { letter: null, length: text.length };
  return { letter: option?.letter ?? null, length: name ? text.length - label.length + name.length : length };
}

function naming(text: string, options: Option[], cued: boolean): Naming | undefined {
  const [letter, words] = [byLetter(text, options, cued), byText(text.replace(/^[(["']/, ""), options)];
  return words && words.length > (letter?.length ?? 0) ? words : letter;
}

/** "A or B", "A/B/C" and "A) True B) False" choose nothing. "B, A being too small" chooses B. */
function offersAnother(rest: string, chosen: Naming, options: Option[]): boolean {
  const [gap, joint = ""] = rest.match(ALTERNATIVE) ?? [];
  const other = gap === undefined ? undefined : naming(rest.slice(gap.length), options, false);
  if (gap === undefined || !other?.letter || other.letter === chosen.letter) return false;
  const after = rest.slice(gap.length + other.length);
  if (/^ (?:is|was|being|would|does|cannot)\b|^ and \S+ are\b/.test(after) && !/or|\//.test(joint)) return false;
  // After a label, as in "D) C, E and A", a bare letter belongs to the option's text.
  const nextLetter = chosen.length === 1 ? LETTER : /^\(?[a-z][).] /i;
  return /[^ ,]/.test(joint) || nextLetter.test(rest.slice(gap.length)) || (joint.startsWith(",") && other.length > 1);
}

/** The other of two options, which "not true" chooses. With more it chooses none. */
function opposite(denied: Naming, options: Option[]): string | null {
  return options.length === 2 && denied.letter ? (denied.letter === "A" ? "B" : "A") : null;
}

/**
 * The option that opens the text: null if the text declines or names several, and undefined if it is about something
 * else. `cued` says that words such as "the answer is" come before it.
 */
export function leadingOption(written: string, options: Option[], cued: boolean): string | null | undefined {
  const text = written.replace(FILLER, "").replace(/^(?:either|both) (?=\S+ (?:or|and) )/i, "");
  const chosen = naming(text, options, cued);
  if (chosen) return offersAnother(text.slice(chosen.length), chosen, options) ? null : chosen.letter;

  const denied = /^not /i.test(text) ? naming(text.slice(4), options, true) : undefined;
  if (denied) {
    const turn = text.match(BUT_RATHER)?.[0];
    const instead = turn && naming(text.slice(turn.length).replace(FILLER, ""), options, true);
    return instead ? instead.letter : opposite(denied, options);
  }
  if (!cued) return undefined;
  const quantities = options.some(({ value }) => value !== null) ? quantitiesIn(text) : [];
  if (quantities[0]?.start === 0) return optionWithValue(leadingNumber(text, quantities), options);
  return REFUSAL.test(text) ? null : undefined;
}

function holdsName(text: string, name: string): boolean {
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
    const edges = text.charAt(at - 1) + text.charAt(at + name.length);
    if (!/[\p{L}\d]/u.test(edges)) return true;
  }
  return false;
}

/** The options that a text without markup names anywhere, by letter or by text. */
export function optionsNamedIn(unmarked: string, options: Option[]): Option[] {
  const labels =
    /\b(?:[Oo]ption|[Cc]hoice) \(?([A-Za-z])\b|(?<![\w(]|\w\()\(?([A-Z])\)|\b(?:is|be):? ([A-Z])(?=[.,]|$)/gm;
  const letters = new Set([...unmarked.matchAll(labels)].map((match) => match.slice(1).join("").toUpperCase()));
  const values = new Set(quantitiesIn(unmarked).map(({ value }) => value));
  const lower = unmarked.toLowerCase();
  const longer = (name: string) => options.flatMap(({ names }) => names.filter((n) => n !== name && n.includes(name)));
  const named = (name: string) =>
    name.length > 1 &&
    holdsName(
      longer(name).reduce((text, other) => text.replaceAll(other, " "), lower),
      name,
    );
  return options.filter(
    ({ letter, names, value }) => letters.has(letter) || (value ? values.has(value) : names.some(named)),
  );
}
