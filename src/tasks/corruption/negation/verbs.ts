import { AUXILIARIES, wordSet } from "./words.js";

export type Tense = "base" | "third" | "past";

const REGULAR = wordSet(`accept achieve acknowledge add address admit affect agree aim align allow appear apply argue
  arrive ask assert assume attack attempt attend attribute avoid believe belong cause challenge change chase cite claim
  clarify compare complete concern conclude confirm conflict consider consist constitute contain continue contradict
  contribute correspond create criticize decide decrease deduce define demonstrate deny depend describe design determine
  develop die differ disagree discuss dislike doubt earn eliminate emphasize enable encourage enjoy ensure establish
  exclude exist expect explain express fail focus follow fulfill guarantee happen hate help highlight identify ignore
  illustrate imply improve include increase indicate infer introduce involve join kill lack learn like listen live look
  love maintain match mention mirror move need observe occur offer oppose outline own participate pass perform play
  point possess predict prefer present prevent produce propose protect prove provide publish question raise receive
  recommend reduce refer reflect refute reinforce reject relate rely remain represent require resemble resolve result
  reveal satisfy seem serve share show solve start state stay stop strengthen study succeed suggest summarize support
  talk travel treat trigger try turn undermine use violate visit walk want watch weaken wish work`);

const IRREGULAR_PAST = new Map(
  `become:became begin:began break:broke bring:brought build:built buy:bought catch:caught choose:chose
  come:came do:did draw:drew drink:drank drive:drove eat:ate fall:fell feel:felt find:found fit:fitted fly:flew get:got
  give:gave go:went grow:grew have:had hear:heard hold:held keep:kept know:knew lead:led leave:left lie:lay lose:lost
  make:made mean:meant meet:met pay:paid run:ran say:said see:saw seek:sought sell:sold send:sent sing:sang sit:sat
  sleep:slept speak:spoke spend:spent stand:stood steal:stole swim:swam take:took teach:taught tell:told think:thought
  understand:understood wear:wore win:won write:wrote`
    .split(/\s+/)
    .map((pair) => pair.split(":") as [string, string]),
);

const PARTICIPLES = wordSet(`been begun broken chosen come done drawn driven eaten fallen given gone grown known put
  read seen set shown spoken stolen taken worn written`);

function thirdPerson(base: string): string {
  if (base === "have") return "has";
  return /(?:s|sh|ch|x|z|o)$/.test(base) ? `${base}es` : `${base.replace(/(?<=[^aeiou])y$/, "ie")}s`;
}

function past(base: string): string | undefined {
  if (!REGULAR.has(base)) return IRREGULAR_PAST.get(base);
  if (/^(?:admit|infer|occur|prefer|refer|stop)$/.test(base)) return `${base}${base.at(-1)}ed`;
  return `${base.replace(/e$/, "").replace(/(?<=[^aeiou])y$/, "i")}ed`;
}

/** Undefined for the past of a verb that is not listed, which may be irregular. */
export function inflect(base: string, tense: Tense): string | undefined {
  return tense === "base" ? base : tense === "third" ? thirdPerson(base) : past(base);
}

const FORMS = new Map(
  [...REGULAR, ...IRREGULAR_PAST.keys()].flatMap((base) =>
    (["base", "third", "past"] as const).map((tense) => [inflect(base, tense), { base, tense }]),
  ),
);

export const listedVerb = (word: string): { base: string; tense: Tense } | undefined => FORMS.get(word);

/** The base of a word that is known, from its place, to be a verb ending in -s. */
export const baseOfThird = (word: string) =>
  listedVerb(word)?.base ?? word.replace(/(?<=..)ies$/, "ys").replace(/(?<=ss|sh|ch|x|zz|o)es$|s$/, "");

export const isParticiple = (word: string) =>
  PARTICIPLES.has(word) || /[^e]ed$/.test(word) || listedVerb(word)?.tense === "past";

const CONTRACTED: Record<string, string> = { ca: "can", wo: "will", sha: "shall" };
const CLITICS: Record<string, string> = { s: "is", re: "are", m: "am", ll: "will", ve: "have" };

export interface Auxiliary {
  verb: string;
  negated: boolean;
  /** The "it" of "it's". */
  subject?: string;
}

export function auxiliary(word: string): Auxiliary | undefined {
  if (AUXILIARIES.has(word)) return { verb: word, negated: false };
  const stem = word === "cannot" ? "can" : /^(\w+)n't$/.exec(word)?.[1];
  if (stem) return { verb: CONTRACTED[stem] ?? stem, negated: true };
  const [, subject, clitic = ""] = /^(i|you|he|she|it|we|they|there|that)'(s|re|m|ll|ve)$/.exec(word) ?? [];
  return subject ? { verb: CLITICS[clitic] ?? "", negated: false, subject } : undefined;
}
