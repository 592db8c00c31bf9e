import type { Operation } from "./arithmetic.js";
import { digitsFromRight, numberSteps, placeName } from "./places.js";

const question = (first: unknown, second: unknown) => `What is the product of ${first} and ${second}?`;

// As in the paper, adding up the partial products belongs to the answer, so the answer is more than a copy.
const conclusion = (terms: unknown, product: unknown) =>
  `Adding the results, ${terms} = ${product}. The final product is ${product}.`;

export const multiplication: Operation = {
  noun: "multiplication problem",
  template: {
    question: question("<<first number>>", "<<second number>>"),
    reasoning: `${numberSteps([
      "Ones: <<multiply the first number by the ones of the second>>",
      "Tens: <<multiply the first number by the tens of the second>>",
    ])}\n<<a step for each further place>>`,
    conclusion: conclusion("<<results>>", "<<answer>>"),
  },
  solve(first, second) {
    const parts = digitsFromRight(second).map((digit, place) => BigInt(digit) * 10n ** BigInt(place));
    const steps = parts.map((part, place) => `${placeName(place)}: multiply ${first} by ${part} = ${first * part}.`);
    return {
      question: question(first, second),
      reasoning: numberSteps(steps),
      conclusion: conclusion(parts.map((part) => first * part).join(" + "), first * second),
      answer: String(first * second),
    };
  },
};
