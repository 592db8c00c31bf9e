import { findEquations, termsOf } from "./equations.js";
import type { Operands, StepCheck } from "./grade.js";
import { checkPartialProducts } from "./partial-products.js";
import { isWhole, RESULT_MARK, readProductStep } from "./product-wording.js";
import type { ReplyParts } from "./reasoning.js";
import { type Sentence, wholeNumbers } from "./sentences.js";

const MULTIPLYING = /\b(?:multipl(?:y|ying|ied)|product of)\D{0,80}\d|\d \* [\d(]/;
const ADDING_UP = /\+|\b(?:sum|summing|total|together)\b|\badd(?:ing)?\b(?!.{0,12}(?:zero|\b0))/;
const STATING_PRODUCT = /\b(?:product|result)(?: of \d+ and \d+)? is\b/;
const HAS_RESULT = new RegExp(`${RESULT_MARK}\\d`);

/** Adding up the partial products belongs to the answer, with or without a heading that says so. */
function endOfSteps(sentences: Sentence[], operands: Operands): number {
  const isWholeProduct = ({ text }: Sentence) => !/\*.*\*/.test(text) && isWhole(wholeNumbers(text), operands);
  const multiplies = ({ text }: Sentence) => MULTIPLYING.test(text) && !/^\D*\d+ \+ /.test(text);
  const lastPartial = sentences.findLastIndex((sentence) => multiplies(sentence) && !isWholeProduct(sentence));
  const last = lastPartial < 0 ? sentences.findIndex(multiplies) : lastPartial;
  const concludes = (text: string, before: string) =>
    ADDING_UP.test(text) || (STATING_PRODUCT.test(text) && HAS_RESULT.test(before));
  const end = sentences.findIndex(
    ({ text }, index) => index > last && concludes(text, sentences[index - 1]?.text ?? ""),
  );
  return end < 0 ? sentences.length : end;
}

function stepsOf(sentences: Sentence[]): string[] {
  const steps: string[][] = [];
  let hasProduct = false;
  for (const { text, numbered } of sentences) {
    const step = steps.at(-1);
    const startsStep: boolean =
      numbered || /\bmultipl|\bproduct of \d|^[a-z -]{1,30}: \d+ \*/.test(text) || (hasProduct && text.includes(" * "));
    if (step && !startsStep) step.push(text);
    else steps.push([text]);
    hasProduct = (hasProduct && !startsStep) || text.includes(" = ");
  }
  return steps.map((step) => step.join(". "));
}

export function checkMultiplication({ reasoning, answer }: ReplyParts, operands: Operands): StepCheck {
  const end = endOfSteps(reasoning, operands);
  const steps = stepsOf(reasoning.slice(0, end)).map((text) => readProductStep(text, operands));
  const numbersInAnswer = () =>
    [...reasoning.slice(end), ...answer].flatMap(({ text }) => {
      const { equations, prose } = findEquations(text);
      return [...wholeNumbers(prose), ...termsOf(equations)];
    });
  return checkPartialProducts(steps, numbersInAnswer, operands);
}
