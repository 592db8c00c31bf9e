import { DocotError } from "../../base/errors.js";
import { ARITHMETIC } from "./arithmetic.js";
import { CHOICE } from "./choice.js";
import { CUSTOM } from "./custom.js";
import { EXPRESSION } from "./expression.js";
import type { AnswerFormat } from "./format.js";
import { NUMBER } from "./number.js";
import { TEXT } from "./text.js";

export const FORMATS = [ARITHMETIC, NUMBER, CHOICE, EXPRESSION, TEXT, CUSTOM];

/** Whether the format is one that a trial's options do not tell, and so has to be named. */
export const mustBeNamed = (name?: string) => [EXPRESSION, TEXT, CUSTOM].some((format) => format.name === name);

/** The format that a trial records. Where it records none, as an import may, its options decide. */
export function formatOf({ answerFormat, options }: { answerFormat?: string; options?: string[] }): AnswerFormat {
  if (answerFormat === undefined) return options ? CHOICE : NUMBER;
  const format = FORMATS.find(({ name }) => name === answerFormat);
  if (format) return format;
  throw new DocotError(`This docot cannot read answers of the kind "${answerFormat}".`, "Upgrade docot.");
}
