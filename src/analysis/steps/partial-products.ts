import { coverageOf } from "./coverage.js";
import { falseEquation } from "./equations.js";
import { type Fault, noSteps, notUnderstood, type Operands, type StepCheck, unreadable, wrong } from "./grade.js";
import { tenToThe } from "./place-names.js";
import { isWhole, type Product, type ProductStep, SHIFTING, significant } from "./product-wording.js";

/** A partial product whose full value the step did not give. */
interface Pending {
  product: Product;
  value: bigint;
}

const OTHER_METHOD = /\bcarr|\d - \d|\bsubtract|\bdoubl|\bhal[fv]|\bround|\d ?[/÷] ?\d/;

const show = ({ factors }: Product) => factors.join(" * ");
const valueOfProduct = ({ factors: [left, right] }: Product) => left * right;

function falseProduct(product: Product): Fault | undefined {
  const { result, mayBeShifted, place } = product;
  const value = valueOfProduct(product);
  if (result === undefined || result === value) return undefined;
  const digitMeansValue = mayBeShifted && place !== undefined && product.factors.some((factor) => factor < 10n);
  return digitMeansValue && result === value * tenToThe(place) ? undefined : wrong(`${show(product)} is not ${result}`);
}

/** Leaves out 986 * 10, which only shifts, and the whole product, which is the answer. */
function partialProducts(products: Product[], operands: Operands): Product[] {
  const hasOperand = ({ factors }: Product) => factors.some((factor) => operands.includes(factor));
  const parts = products.filter(({ factors }) => !isWhole(factors, operands));
  const isOneStep = !parts.some(valueOfProduct) && operands.some((operand) => significant(operand).length === 1);
  if (isOneStep) return products.filter((product) => product.result !== undefined);
  if (!parts.some(hasOperand)) return parts;
  return parts.filter((part) => hasOperand(part) || significant(part.factors[1]) !== "1" || !valueOfProduct(part));
}

/** Anything times 0 is 0, so such a step can go wrong only in what it multiplies. */
function checkZeroProduct(product: Product, nonZero: Product[], operands: Operands): Fault | undefined {
  const side = product.factors[1] === 0n ? 0 : 1;
  const factor = product.factors[side];
  const splitsBoth = !nonZero.some(({ factors }) => factors.some((other) => operands.includes(other)));
  const inUse =
    nonZero.some(({ factors }) => factors[side] === factor) ||
    (nonZero.length > 1 && nonZero.every(({ factors }) => factors.includes(factor)));
  const hasZero = operands.some((operand) => String(operand).includes("0"));
  return hasZero && (inUse || splitsBoth) ? undefined : wrong(`${show(product)} is not a partial product`);
}

/** In "463 by the tens digit of 297", the digit must come from the operand that is not multiplied whole. */
function checkOwners({ owners, products, text }: ProductStep, operands: Operands): Fault | undefined {
  const whole = products.length === 1 ? products[0]?.factors.filter((factor) => operands.includes(factor)) : [];
  const split =
    whole?.length === 1
      ? operands.toSpliced(
          operands.findIndex((operand) => whole.includes(operand)),
          1,
        )
      : operands;
  const stranger = owners.find((owner) => !split.includes(owner));
  return stranger === undefined ? undefined : wrong(`${stranger} is not the operand that is split, in "${text}"`);
}

function checkPending(pending: Pending[], steps: ProductStep[], numbersInAnswer: bigint[]): Fault | undefined {
  const mentioned = steps.flatMap((step) => step.mentioned);
  const results = steps.flatMap((step) => step.products.map(({ result }) => result));
  const inSteps = new Set([...results, ...steps.flatMap((step) => step.terms), ...mentioned]);
  const unworked = pending.find(({ product, value }) => product.result === undefined && !inSteps.has(value));
  if (unworked) return unreadable(`${show(unworked.product)} is never worked out`);

  const unseen = pending.filter(({ value }) => !inSteps.has(value) && !numbersInAnswer.includes(value));
  const inProducts = new Set([...results, ...steps.flatMap((step) => step.products.flatMap(({ factors }) => factors))]);
  const used = new Set([...numbersInAnswer, ...mentioned.filter((number) => !inProducts.has(number))].map(significant));
  const shiftsInWords = steps.some(({ text }) => SHIFTING.test(text));
  const misplaced = unseen.find(({ product, value }) => {
    const addedAsWritten = product.result !== undefined && numbersInAnswer.includes(product.result);
    return used.has(significant(value)) && !(shiftsInWords && addedAsWritten);
  });
  if (misplaced) return wrong(`${show(misplaced.product)} is never brought to its place value, ${misplaced.value}`);
  return unseen[0] && unreadable(`the partial product ${unseen[0].value} is never shown`);
}

function unexplainedNumber(steps: ProductStep[], operands: Operands): Fault | undefined {
  const products = steps.flatMap((step) => step.products);
  const numbers = [...operands, ...products.flatMap((product) => [...product.factors, valueOfProduct(product)])];
  const exact = new Set([0n, ...numbers, ...products.map(({ result }) => result)]);
  const doubtful = steps.filter((step) => step.mentioned.some((number) => !exact.has(number)));
  if (doubtful.length === 0) return undefined;
  const known = new Set(["1", ...numbers.map(significant)]);
  const step = doubtful.find(({ mentioned }) =>
    mentioned.some((number) => number > 0n && !known.has(significant(number))),
  );
  return step && notUnderstood(step.text);
}

/** Right when every digit of one operand meets every digit of the other, at its place value, in true products. */
export function checkPartialProducts(
  steps: ProductStep[],
  numbersInAnswer: () => bigint[],
  operands: Operands,
): StepCheck {
  const products = steps.flatMap((step) => step.products);
  const partials = partialProducts(products, operands);
  const kept = new Set(partials);
  const isAnswer = (product: Product) => !kept.has(product) && isWhole(product.factors, operands);
  if (partials.length === 0) return noSteps();
  const falsehood =
    steps.flatMap((step) => step.equations.map(falseEquation)).find(Boolean) ??
    products
      .filter((product) => !isAnswer(product))
      .map(falseProduct)
      .find(Boolean);
  if (falsehood) return falsehood;

  const otherMethod = steps.find(({ text }) => OTHER_METHOD.test(text));
  const unlessOtherMethod = (fault: Fault) => (otherMethod ? notUnderstood(otherMethod.text) : fault);
  const coverage = coverageOf(operands);
  const nonZero = partials.filter(valueOfProduct);
  const pending: Pending[] = [];
  for (const product of nonZero) {
    const shift = coverage.add(product);
    if (shift === undefined) {
      const digitByDigit = product.factors.every((factor) => factor < 10n && operands.join().includes(String(factor)));
      if (digitByDigit && operands[0] >= 10n) return notUnderstood(show(product));
      return unlessOtherMethod(wrong(`${show(product)} is not a partial product`));
    }
    const value = valueOfProduct(product) * tenToThe(shift);
    if (product.result === value) continue;
    if (product.result !== undefined && product.result !== valueOfProduct(product)) {
      return wrong(`${show(product)} is not ${product.result}`);
    }
    pending.push({ product, value });
  }

  const faults = [
    ...partials.filter((product) => !valueOfProduct(product)).map((zero) => checkZeroProduct(zero, nonZero, operands)),
    ...steps.map((step) => checkOwners(step, operands)),
    pending.length > 0 ? checkPending(pending, steps, numbersInAnswer()) : undefined,
    unexplainedNumber(steps, operands) ?? (coverage.isComplete() ? undefined : wrong("a partial product is missing")),
  ].filter((fault) => fault !== undefined);
  const fault = faults.find(({ grade }) => grade === "wrong") ?? faults[0];
  return fault ? unlessOtherMethod(fault) : { grade: "right" };
}
