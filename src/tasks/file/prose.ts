import { splitAtHashes } from "./gold-answer.js";
import { unpacked } from "./literal.js";
import type { Field } from "./table.js";

/** A last sentence that does nothing but give the answer. */
const ANSWER_STATEMENT =
  /(?<=^|\n|[.!?] )(?:(?:so|thus|hence|therefore),? )?(?:the )?(?:final |correct )?answer(?: is:?| ?:) ?\S+$/i;

const asSentence = (text: string) => (/[.!?:…。]["'”’)]*$/.test(text) ? text : `${text.replace(/\s*[,;]$/, "")}.`);

/** The texts of a list, whether stored as one or spelt out in a cell. A "[1, 2, 3]" in a cell stays as it is. */
function listedTexts(field: Field): string[] | undefined {
  const list = unpacked(field.cell);
  if (!Array.isArray(list)) return undefined;
  if (list !== field.cell && !list.every((part) => typeof part === "string")) return undefined;
  return list.map((part) => field.text(part));
}

/** Premises that come as one text have a line each. */
export function readContext(field: Field, premises: boolean): string {
  const sentences = listedTexts(field) ?? (premises ? field.text().split(/\s*\n\s*/) : undefined);
  return sentences ? sentences.filter(Boolean).map(asSentence).join(" ") : field.text();
}

export function readReasoning(field: Field): string {
  const text = listedTexts(field)?.filter(Boolean).join("\n") ?? field.text();
  return splitAtHashes(text)?.steps ?? text.replace(ANSWER_STATEMENT, "").trimEnd();
}
