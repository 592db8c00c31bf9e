import fc from "fast-check";
import { expect, test } from "vitest";
import { createTask } from "../../../src/tasks/registry.js";

const operands = (item) => item.question.match(/\d+/g).map(BigInt);
const sizeAndSeed = [fc.integer({ min: 1, max: 40 }), fc.nat()];

test("addition: the digits that the steps write down spell the answer", () => {
  fc.assert(
    fc.property(...sizeAndSeed, (digits, seed) => {
      for (const item of createTask(`addition:${digits}`, seed).items(3)) {
        const [first, second] = operands(item);
        expect([String(first).length, String(second).length]).toEqual([digits, digits]);
        expect(item.answer).toBe(String(first + second));
        const written = item.reasoning
          .split("\n")
          .map((step) => (step.match(/write (?:the carried )?(\d)/) ?? step.match(/= (\d)\.$/))[1]);
        expect(written.reverse().join("")).toBe(item.answer);
      }
    }),
    { numRuns: 30 },
  );
});

test("multiplication: each step is right, and the steps add up to the answer", () => {
  fc.assert(
    fc.property(...sizeAndSeed, (digits, seed) => {
      for (const item of createTask(`multiplication:${digits}`, seed).items(3)) {
        const [first, second] = operands(item);
        const steps = [...item.reasoning.matchAll(/multiply (\d+) by (\d+) = (\d+)/g)].map((step) =>
          step.slice(1).map(BigInt),
        );
        expect(steps).toHaveLength(digits);
        for (const [a, b, product] of steps) expect(a * b).toBe(product);
        expect(steps.reduce((sum, step) => sum + step[2], 0n)).toBe(first * second);
        expect(item.answer).toBe(String(first * second));
      }
    }),
    { numRuns: 30 },
  );
});

test("fewer items are the start of more, and the seed decides them", () => {
  const items = (seed, count) => createTask("addition:2", seed).items(count);
  expect(items(1, 50)).toEqual(items(1, 500).slice(0, 50));
  expect(items(1, 50)).not.toEqual(items(2, 50));
});

test("even where there are few sums, no item repeats or is a demonstration in either order", () => {
  const task = createTask("addition:1", 0);
  const items = task.items().map((item) => operands(item).join());
  const shown = task
    .demonstrations(10)
    .flatMap((example) => [operands(example).join(), operands(example).reverse().join()]);
  expect(new Set(items).size).toBe(items.length);
  expect(items.filter((pair) => shown.includes(pair))).toEqual([]);
  expect(new Set([...items, ...shown]).size).toBe(81);
  expect(() => task.items(100)).toThrow(`only ${items.length} distinct items`);
  expect(() => task.demonstrations(11)).toThrow("--shots 10");
});

test.each(["addition", "addition:0", "addition:2.5", "addition:1001", "addition:2:3"])(
  "%s is refused with an example",
  (name) => {
    expect(() => createTask(name, 0)).toThrow("like addition:3");
  },
);
