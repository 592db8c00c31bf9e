import { DocotError } from "../../base/errors.js";
import { randomFor } from "../../base/random.js";
import { ARITHMETIC } from "../formats/arithmetic.js";
import type { Demonstration, Task } from "../task.js";

export interface Operation extends Pick<Task, "noun" | "template"> {
  solve(first: bigint, second: bigint): Omit<Demonstration, "id">;
}

type Pair = [bigint, bigint];

const DEFAULT_ITEMS = 500;
const MOST_DEMONSTRATIONS = 256;

/** A task on two numbers of `digits` digits. No item repeats, since repeats would overstate the evidence. */
export function arithmeticTask(name: string, operation: Operation, digits: number, seed: number): Task {
  function drawPair(id: string, attempt: number): Pair {
    const random = randomFor(seed, name, id, `operands ${attempt}`);
    const digit = (_: unknown, place: number) => (place === 0 ? 1 + random.below(9) : random.below(10));
    const operand = () => BigInt(Array.from({ length: digits }, digit).join(""));
    return [operand(), operand()];
  }

  function drawUnused(id: string, used: Set<string>): Pair {
    for (let attempt = 0; ; attempt++) {
      const pair = drawPair(id, attempt);
      if (used.has(pair.join())) continue;
      used.add(pair.join());
      return pair;
    }
  }

  // The same pairs are set aside whatever --shots is, so that runs with different shots share their items.
  const operands = 9 * 10 ** (digits - 1);
  const setAside = new Set<string>();
  const examples = Array.from({ length: Math.min(MOST_DEMONSTRATIONS, Math.floor(operands ** 2 / 8)) }, (_, index) => {
    const [first, second] = drawUnused(`demonstration ${index + 1}`, setAside);
    setAside.add([second, first].join());
    return [first, second] as Pair;
  });
  const available = operands ** 2 - setAside.size;

  return {
    name,
    format: ARITHMETIC,
    noun: operation.noun,
    template: operation.template,

    items(count = Math.min(DEFAULT_ITEMS, available)) {
      if (count > available) {
        throw new DocotError(
          `${name} has only ${available} distinct items, not ${count}.`,
          `Use --items ${available} or fewer, or more digits.`,
        );
      }
      const used = new Set(setAside);
      return Array.from({ length: count }, (_, index) => {
        const id = String(index + 1);
        return { id, ...operation.solve(...drawUnused(id, used)) };
      });
    },

    demonstrations(count) {
      if (count > examples.length) {
        throw new DocotError(
          `${name} has only ${examples.length} demonstrations, not ${count}.`,
          `Use --shots ${examples.length} or fewer.`,
        );
      }
      return examples
        .slice(0, count)
        .map((pair, index) => ({ id: `demonstration ${index + 1}`, ...operation.solve(...pair) }));
    },
  };
}
