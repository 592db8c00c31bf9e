import type { Item } from "../../item.js";

interface Example extends Required<Pick<Item, "context" | "question" | "options" | "answer">> {
  steps: string[];
}

export function demonstrations(examples: Example[]): Required<Omit<Item, "aliases" | "columns" | "chain">>[] {
  return examples.map(({ steps, ...example }, index) => ({
    id: `demonstration ${index + 1}`,
    ...example,
    reasoning: steps.map((step, at) => `${at + 1}. ${step}`).join("\n"),
  }));
}
