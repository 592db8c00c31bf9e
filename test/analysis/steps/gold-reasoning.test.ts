import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checkSteps } from "../../../src/analysis/steps/check.js";
import { addition } from "../../../src/tasks/generated/addition.js";
import { multiplication } from "../../../src/tasks/generated/multiplication.js";
import { createTask } from "../../../src/tasks/registry.js";

// Zeros, ones and repeated digits are where an error can pass for another right step.
const digit = fc.oneof(fc.constantFrom(0, 1, 9), fc.integer({ min: 0, max: 9 }));
const operand = (digits) =>
  fc
    .tuple(fc.integer({ min: 1, max: 9 }), fc.array(digit, { minLength: digits - 1, maxLength: digits - 1 }))
    .map(([first, rest]) => BigInt([first, ...rest].join("")));
const operandPairs = fc.integer({ min: 1, max: 5 }).chain((digits) => fc.tuple(operand(digits), operand(digits)));

function* withOneDigitChanged(reasoning) {
  for (const { 0: old, index } of reasoning.matchAll(/(?<!^\d*)\d/gm)) {
    for (const other of "0123456789".replace(old, "")) {
      yield reasoning.slice(0, index) + other + reasoning.slice(index + 1);
    }
  }
}

describe.each(Object.entries({ addition, multiplication }))("%s", (kind, operation) => {
  const graderFor = (operands) => {
    const { question, reasoning, conclusion } = operation.solve(...operands);
    const task = `${kind}:${String(operands[0]).length}`;
    return { reasoning, grade: (steps) => checkSteps(task, question, `${steps}\nAnswer: ${conclusion}`).grade };
  };

  test.each([1, 2, 3, 4, 6, 9, 16, 25, 120, 1000])("gold steps of %i digits are right", (digits) => {
    const task = createTask(`${kind}:${digits}`, 1);
    for (const { question, reasoning, conclusion } of task.items(digits > 100 ? 1 : 60)) {
      for (const reply of [reasoning, `${reasoning}\nAnswer: ${conclusion}`, `${reasoning}\nThe answer is 5.`]) {
        expect(checkSteps(task.name, question, reply), question).toEqual({ grade: "right" });
      }
    }
  });

  test("any one changed digit is wrong", () => {
    const property = fc.property(operandPairs, (operands) => {
      const { reasoning, grade } = graderFor(operands);
      expect(grade(reasoning)).toBe("right");
      expect([...withOneDigitChanged(reasoning)].filter((planted) => grade(planted) !== "wrong")).toEqual([]);
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test("any dropped step is caught, but for one that multiplies by 0", () => {
    const property = fc.property(operandPairs, (operands) => {
      const { reasoning, grade } = graderFor(operands);
      const steps = reasoning.split("\n");
      for (const [index, step] of steps.entries()) {
        const rest = steps.toSpliced(index, 1).join("\n");
        const caught = rest.includes("=") ? "wrong" : "unreadable";
        expect(grade(rest), rest).toBe(step.includes(" by 0 ") ? "right" : caught);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 400 });
  });

  test("one digit changed deep in a long number is wrong", () => {
    const [{ question, reasoning }] = createTask(`${kind}:300`, 1).items(1);
    const planted = reasoning.replace(/(?<=\n250\. [^=]*= \d*)\d(?=\D)/, (last) => (Number(last) + 1) % 10);
    expect(checkSteps(`${kind}:300`, question, planted).grade).toBe("wrong");
  });
});
