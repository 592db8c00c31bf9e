import { digest } from "../base/digest.js";

export interface Item {
  id: string;
  question: string;
  /** The gold answer: a normalised number, an option's letter, an expression or a short text. */
  answer: string;
  /** Other ways to write the gold answer, all of which count as right. */
  aliases?: string[];
  /** What the question is about. Items that share one are not independent. */
  context?: string;
  /** The options' texts, without their letters. */
  options?: string[];
  /** The gold steps, up to but without the answer statement. */
  reasoning?: string;
  /** Reasoning that was written elsewhere. It is tested, whole and unchanged, in place of the model's own. */
  chain?: string;
  /** The other columns of its row, such as its subject. Exports carry them, and a report can be broken down by one. */
  columns?: Record<string, string>;
}

/** The same for items that ask the same. */
export const contentOf = ({ context, question, options }: Item) => JSON.stringify([context, question, options]);

const LEAST_ITEMS = 5;
const NEARLY_ALL = 0.9;

/** A warning, if nearly all of these multiple-choice answers are one letter. */
export function onePositionWarning(golds: string[]): string | undefined {
  if (golds.length < LEAST_ITEMS) return undefined;
  const counts = new Map<string, number>();
  for (const gold of golds) counts.set(gold, (counts.get(gold) ?? 0) + 1);
  const [letter, count] = [...counts].find(([, count]) => count >= NEARLY_ALL * golds.length) ?? [];
  return (
    letter &&
    `The right option is ${letter} in ${count} of ${golds.length} items, so a model that favours ${letter} scores well without reasoning. Shuffle the options, or balance the items.`
  );
}

/** What was found in the items. A column that went unrecognised shows here as a part that is missing. */
export function partsOf(items: Item[]): string {
  const having = (part: "context" | "options" | "reasoning" | "chain") => items.filter((item) => item[part]).length;
  const found = (count: number, part: string) => `${part} is given for ${count === items.length ? "all" : count}`;
  const [contexts, reasonings] = [having("context"), having("reasoning")];
  return [
    `${items.length} ${having("options") > 0 ? "multiple-choice " : ""}item${items.length === 1 ? "" : "s"}`,
    ...(contexts > 0 ? [found(contexts, "A context")] : []),
    ...(having("chain") > 0 ? ["Each has a given chain, which is tested in place of the model's own reasoning"] : []),
    reasonings > 0 ? found(reasonings, "Gold reasoning") : "There is no gold reasoning, so the gold arms are left out",
  ].join(". ");
}

/** What a trial records of its item's wording. */
export interface Asked {
  /** With its context, if it has one. */
  question: string;
  options?: string[];
  /** The same for items that share a context. */
  cluster?: string;
}

export function askedOf({
  context,
  question,
  options,
}: {
  context?: string;
  question: string;
  options?: string[];
}): Asked {
  return context ? { question: `${context}\n${question}`, options, cluster: digest(context) } : { question, options };
}
