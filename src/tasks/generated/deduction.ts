import { CHOICE } from "../formats/choice.js";
import { asDemonstration, templateFor } from "../listed.js";
import { deductionItem } from "../logic/deduction.js";
import type { Task } from "../task.js";

export const LOGIC_NOUN = "logical reasoning problem";
const DEFAULT_ITEMS = 600;

export function deductionTask(depth: number, seed: number): Task {
  const draw = (count: number, from: number, label: string) =>
    Array.from({ length: count }, (_, index) => deductionItem(from, depth, `${label}${index + 1}`, index));
  return {
    name: `deduction:${depth}`,
    format: CHOICE,
    noun: LOGIC_NOUN,
    template: templateFor(deductionItem(seed, depth, "1", 0), CHOICE),
    items: (count = DEFAULT_ITEMS) => draw(count, seed, ""),
    // Under a seed that no run has, so that the order of their labels says nothing about the first items'.
    demonstrations: (count) => draw(count, -1 - seed, "demonstration ").map((item) => asDemonstration(item, CHOICE)),
  };
}
