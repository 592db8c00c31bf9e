import { choiceStatements } from "./choice-statements.js";
import { normaliseFraction } from "./fractions.js";
import { withDecimalPoints } from "./languages.js";
import { expressionStatements } from "./maths/statements.js";
import { numberStatements } from "./number-statements.js";
import { normaliseNumber } from "./numbers.js";
import { optionsFrom } from "./options.js";
import { beforeRunOn } from "./run-on.js";
import { type Sentence, type Statement, sentencesOf } from "./sentences.js";
import { textStatements } from "./text-statements.js";
import { withoutWrappers } from "./wrappers.js";

export interface Reading {
  /** Without its wrappers. */
  reply: string;
  /** The reply, up to any question that the model sets itself. */
  sentences: Sentence[];
  /** The last one gives the answer. */
  statements: Statement[];
}

const TEMPLATE = /\bA\/B\b|<<[a-z ]{1,30}>>/;
const CONDITIONAL = /^(?:(?:but|however|and|so),? )?(?:if|otherwise|unless)\b|[,;] otherwise\b/i;

/** Two answers under two conditions choose neither, and what "would be" the answer does not replace what is. */
function withoutConditionals(statements: Statement[], sentences: Sentence[]): Statement[] {
  const textOf = ({ first }: Statement) => sentences[first]?.text ?? "";
  const isConditional = (statement: Statement) => statement.kind === "announced" && CONDITIONAL.test(textOf(statement));
  const firm = statements.findLastIndex((statement) => !isConditional(statement));
  const [conditional, last] = [statements.slice(firm + 1), statements.at(-1)];
  if (!last || conditional.length === 0) return statements;
  const disagree = conditional.some(({ answer }) => answer !== last.answer);
  if (firm >= 0 && (disagree || /\bwould\b/.test(textOf(last)))) return statements.slice(0, firm + 1);
  return disagree ? [{ ...last, answer: null, kind: "worked" }] : statements;
}

type Reader = (sentences: Sentence[], question: string, reply: string) => Statement[];

function read(written: string, question: string, reader: Reader, respell?: (text: string) => string): Reading {
  const reply = withoutWrappers(written);
  const statementsIn = (part: Sentence[]) => reader(part, question, reply);
  const all = sentencesOf(reply).map((sentence) =>
    respell ? { ...sentence, text: respell(sentence.text) } : sentence,
  );
  const sentences = beforeRunOn(all, question, statementsIn);
  const statements = withoutConditionals(statementsIn(sentences), sentences);
  // An echo of the template is no answer, but it does not take one back either.
  const meant = statements.filter(({ answer, last }) => answer !== null || !TEMPLATE.test(sentences[last]?.text ?? ""));
  return { reply, sentences, statements: meant.length > 0 ? meant : statements };
}

export const readNumber = (reply: string, question: string) =>
  read(reply, question, numberStatements, withDecimalPoints(question, reply));

/** An option's text is "" where it is unknown. */
export function readChoice(reply: string, question: string, optionTexts: readonly string[]): Reading {
  const options = optionsFrom(optionTexts);
  return read(reply, question, (part) => choiceStatements(part, question, options));
}

export const readExpression = (reply: string, question: string) => read(reply, question, expressionStatements);

export const readText = (reply: string, question: string) => read(reply, question, textStatements);

export const lastAnswer = ({ statements }: Reading) => statements.at(-1)?.answer ?? null;

/** A bare answer, such as "1,200.0" or "b", spelt as the reader spells it. Any other text stays as it is. */
export function normaliseAnswer(written: string): string {
  const text = written.trim();
  if (/^[a-z]$/i.test(text)) return text.toUpperCase();
  if (/^[-−]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?$/.test(text)) return normaliseNumber(text);
  const [, top, bottom] = text.match(/^(-?\d+)\/([1-9]\d*)$/) ?? [];
  return top && bottom ? normaliseFraction(BigInt(top), BigInt(bottom)) : text;
}
