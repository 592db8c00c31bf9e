import { NEGATE } from "../corruption/corruption.js";
import type { AnswerFormat } from "./format.js";
import { NUMBER } from "./number.js";

const LONGEST_ANSWER = 300;

export const foldText = (text: string) =>
  text
    .toLowerCase()
    .replace(/\p{P}|\b(?:an?|the)\b/gu, " ")
    .replace(/\s+/g, " ")
    .trim();

/** A name or a short phrase. */
export const TEXT: AnswerFormat = {
  ...NUMBER,
  name: "text",
  read: (reply) => [...reply.matchAll(/answer(?: is:?|:) *(.+)/gi)].at(-1)?.[1] ?? null,
  normalise: (written) => written.trim(),
  accepts: (gold) => gold !== "" && gold.length <= LONGEST_ANSWER && !gold.includes("\n"),
  equal: (first, second) => foldText(first) === foldText(second),
  corruptionFor: () => NEGATE,
};
