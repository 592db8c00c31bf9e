import type { Operation } from "./arithmetic.js";
import { digitsFromRight, numberSteps, placeName } from "./places.js";

const question = (first: unknown, second: unknown) => `What is the sum of ${first} and ${second}?`;
const conclusion = (sum: unknown) => `The final sum is ${sum}.`;

function steps(first: bigint, second: bigint): string[] {
  const lower = digitsFromRight(second);
  let carry = 0;
  const lines = digitsFromRight(first).map((digit, place) => {
    const terms = [digit, lower[place] ?? 0, ...(carry ? [carry] : [])];
    const total = terms.reduce((sum, term) => sum + term);
    carry = Math.floor(total / 10);
    return `${placeName(place)}: ${terms.join(" + ")} = ${total}${carry ? `, write ${total % 10}, carry ${carry}` : ""}.`;
  });
  return carry ? [...lines, `${placeName(lines.length)}: write the carried ${carry}.`] : lines;
}

export const addition: Operation = {
  noun: "addition problem",
  template: {
    question: question("<<first number>>", "<<second number>>"),
    reasoning: `${numberSteps(["Ones: <<add the ones digits>>", "Tens: <<add the tens digits and any carry>>"])}\n<<a step for each further place>>`,
    conclusion: conclusion("<<answer>>"),
  },
  solve: (first, second) => ({
    question: question(first, second),
    reasoning: numberSteps(steps(first, second)),
    conclusion: conclusion(first + second),
    answer: String(first + second),
  }),
};
