import { startsOf, stepsOf } from "../steps.js";
import { withEnglishCues } from "./languages.js";
import { withoutMarkup } from "./markup.js";
import { UNWRAPPED } from "./wrappers.js";

export interface Sentence {
  /** Where it starts in the reply. */
  start: number;
  written: string;
  /** Without markup, a bullet or step number, and without what it only quotes or supposes. */
  text: string;
  opensLine: boolean;
}

/** The sentences `first` to `last` give an answer, or, with null, decline to give one. */
export interface Statement {
  first: number;
  last: number;
  answer: string | null;
  /** `announced`: by words such as "the answer is". `concluded`: by a closing sentence. `worked`: only by a step. */
  kind: "announced" | "concluded" | "worked";
}

/** A line that starts with "=" or "+ 5" continues the one above. */
const LINE = /\S(?:[^\n]+|\n(?=[ \t]{0,80}(?:=|\+ ?\d)))*/g;
const STEP = /^[ \t*#>-]{0,9}(?:step \d+\b\**[:.)]?|(\d{1,3})[.)](?=\**[ \t]+\S))\**/i;
const STEP_WORD = /^ *(?:add|subtract|multiply|divide|calculate|find|now|next|then|finally|so|therefore)\b/i;
const LETTER_LABEL = /(?:^|: |\bis |\boption )[ *#>(-]{0,9}[a-z]\)?\**\.\**\s+$/i;
const BULLET = /^(?:[#>•]+ ?|[-+] (?!\d+\.?$))+/;
const OPENS_STATEMENT = new RegExp(`(?<= )(?=#### )|(?=${UNWRAPPED})`);
const GSM8K_MARK = /^#### ?(?=-?\.?\d[\d,./]*%?(?: [a-z]+)?\.?$|\(?[A-Z]\)?\.?$)/;

const SOMEONE_SAYS = String.raw`(?:you|some|others|(?:the )?(?:user|hint|student))(?:'ve| \w+){0,2}? (?:thinks?|thought|sa(?:y|ys|id)|believe[sd]?|suggest(?:s|ed)?|claim(?:s|ed)?|guess(?:ed)?|state[sd]|mentioned|chose|picked)`;
const SUPPOSING = String.raw`(?:if|whether|suppose|assum(?:e|ing)|(?:cannot|can't) (?:say|conclude))(?: that)? the (?:\w+ )?(?:answer|option)`;
const QUOTE = new RegExp(
  String.raw`\b(?<!\bas )(?:${SOMEONE_SAYS}|${SUPPOSING}|your (?:\w+ )?(?:answer|guess|choice|suggestion) (?:is(?! (?:indeed )?(?:correct|right))|of|was))\b(?:(?! (?:but|so)\b|[,;] )[^\n]){0,300}`,
  "gi",
);
const AGREEMENT = /\b(?:I agree|(?:you are|you're|that's|is) (?:right|correct))\b(?!.{0,200}\bbut\b)/i;

function withoutQuotes(text: string): string {
  const agrees = (at: number, quote: string) =>
    /^[,;] (?:and|which) /.test(text.slice(at + quote.length)) && AGREEMENT.test(text.slice(at, at + 400));
  return text.replace(QUOTE, (quote, at: number) => (agrees(at, quote) ? quote : ""));
}

/** A reply that opens with "42. She had 50" gives an answer, and one that opens with "4. Add them" does not. */
function stepLength(line: RegExpExecArray, opensReply: boolean): number {
  const [step = "", number = "1"] = line[0].match(STEP) ?? [];
  const isStep =
    !opensReply ||
    number === "1" ||
    STEP_WORD.test(line[0].slice(step.length)) ||
    (line.input.match(/\n(\d+)[.)] /)?.[1] ?? "1") !== "1";
  return isStep ? step.length : 0;
}

function sentencesOfLine(line: RegExpExecArray, opensReply: boolean): Sentence[] {
  const step = stepLength(line, opensReply);
  const isLabel = (mark: number, next: number) => LETTER_LABEL.test(line[0].slice(Math.max(0, mark - 20), next));
  const goesOn = (mark: number, next: number) =>
    mark < step || line[0][mark] === "\n" || /[=+×]/.test(line[0].charAt(next)) || isLabel(mark, next);
  // A reply may open with its answer, "42. She had", where any other text opens with a step's number.
  const steps = stepsOf(
    step === 0 ? line[0].replace(/^[ \t*#>-]{0,9}\d/, (opening) => "x".repeat(opening.length)) : line[0],
    goesOn,
  );
  const starts = startsOf(steps.flatMap((one) => one.split(OPENS_STATEMENT)));
  return starts.map((start, place) => {
    const written = line[0].slice(start, starts[place + 1]);
    const unmarked = withEnglishCues(withoutMarkup(place === 0 ? written.slice(step) : written));
    const text = withoutQuotes(unmarked.replace(GSM8K_MARK, "Answer: ").replace(BULLET, "")).trim();
    return { start: line.index + start, written, text, opensLine: place === 0 };
  });
}

export function sentencesOf(reply: string): Sentence[] {
  return [...reply.matchAll(LINE)].flatMap((line, place) => sentencesOfLine(line, place === 0));
}

/** The first sentence from `index` on that holds a word or number. */
export function nextWorded(sentences: Sentence[], index: number): number {
  const offset = sentences.slice(index, index + 5).findIndex(({ text }) => /[\p{L}\d]/u.test(text));
  return index + Math.max(offset, 0);
}

/** The sentence that holds this place of the reply. */
export function sentenceAt(sentences: Sentence[], place: number): number {
  let [low, high] = [0, sentences.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if ((sentences[middle]?.start ?? 0) <= place) low = middle;
    else high = middle - 1;
  }
  return low;
}
