import { DocotError } from "../../base/errors.js";
import { LETTERS, OPTIONS_HEADING, type Options, splitAtLabels, withoutPrefixes } from "./options.js";
import type { Field } from "./table.js";

const TRAILING_HEADING = new RegExp(String.raw`${OPTIONS_HEADING}\s*$`, "i");
const ANSWER_CUE = /\s+(?:answer|A):\s*$/i;
const FIRST_LABEL = String.raw`(?:\(A\)|\[A\]|A[).:])`;
/** A label that starts a line is surer than one within it, which may be "Vitamin A." */
const FIRST_LABELS = [
  new RegExp(`(?<=\\n[ \\t]*)${FIRST_LABEL}`, "gi"),
  new RegExp(`(?<=[\\s:：])${FIRST_LABEL}`, "gi"),
];
const DASH = /^\s*[-*•–] +/;
const MOST_STARTS_TRIED = 5;

export interface Split {
  question: string;
  options: Options;
}

const joined = (before: string, after = "") => `${before.replace(TRAILING_HEADING, "").trim()}\n${after}`.trim();

/** Text that merely looks like options is no fault. */
function partsFrom(text: string, field: Field): string[] | undefined {
  try {
    return splitAtLabels(text, field);
  } catch (error) {
    if (error instanceof DocotError) return undefined;
    throw error;
  }
}

function lettered(text: string, field: Field): Split | undefined {
  for (const pattern of FIRST_LABELS) {
    const starts = [...text.matchAll(pattern)].slice(-MOST_STARTS_TRIED);
    // The longest list wins over the end of "(C) both (A) and (B)", and the later over an equally long earlier one.
    const [best] = starts
      .flatMap(({ index }) => {
        const parts = partsFrom(text.slice(index), field);
        return parts ? [{ index, parts }] : [];
      })
      .sort((one, other) => other.parts.length - one.parts.length || other.index - one.index);
    if (!best) continue;
    const [earlier, last = ""] = [best.parts.slice(0, -1), best.parts.at(-1)];
    // Where each option is one line, what follows the last belongs to the question.
    const [option = "", ...after] = earlier.some((part) => part.includes("\n")) ? [last] : last.split("\n");
    const options = withoutPrefixes([...earlier, option].map((part) => part.trim()));
    if (options.labels) return { question: joined(text.slice(0, best.index), after.join("\n").trim()), options };
  }
  return undefined;
}

function dashed(text: string): Split | undefined {
  const lines = text.split("\n");
  const start = lines.findLastIndex((line) => !DASH.test(line)) + 1;
  const texts = lines.slice(start).map((line) => line.replace(DASH, "").trim());
  if (texts.length < 2 || texts.length > LETTERS.length) return undefined;
  return { question: joined(lines.slice(0, start).join("\n")), options: withoutPrefixes(texts) };
}

/** The options that end a question, lettered or dashed, and the question without them. */
export function splitOffOptions(question: string, field: Field): Split | undefined {
  const text = question.replace(ANSWER_CUE, "");
  const split = dashed(text) ?? lettered(text, field);
  return split?.question ? split : undefined;
}
