import { paced } from "../base/pace.js";
import { ARMS } from "../design/arms.js";
import { chainOf, type StoredTrial } from "../store/trial.js";
import type { TrialLog } from "../store/trial-log.js";
import { CUSTOM } from "../tasks/formats/custom.js";
import { answerOf, equalityFor, sameAnswer } from "../tasks/formats/format.js";
import type { Item } from "../tasks/item.js";
import type { CellPlan } from "./cell.js";
import { type Design, hintFor } from "./plan.js";

const recordedAnswer = (trial?: StoredTrial) => (trial && "reply" in trial && trial.recorded?.answer) || [];

/**
 * The trial with what a report needs to score it without the task: the gold answer's aliases, and what a program's own
 * reader found. `others` gives the item's other trials. An answer that is the same as one of theirs takes its spelling.
 */
export function forScoring(
  design: Design,
  item: Item,
  trial: StoredTrial,
  others: () => (StoredTrial | undefined)[],
): StoredTrial {
  const { format } = design.task;
  if (format.name !== CUSTOM.name || trial.status !== "complete") return { ...trial, aliases: item.aliases };
  const read = answerOf(format, trial);
  const equal = equalityFor(format, item.answer, item.aliases);
  const spellings = [item.answer, hintFor(design, item), ...[...others(), trial].flatMap(recordedAnswer)];
  const answer = spellings.find((spelling) => sameAnswer(read, spelling, equal)) ?? read;
  return { ...trial, aliases: item.aliases, recorded: { answer, correct: answer === item.answer } };
}

/** Brings stored trials up to date with their items' aliases and a program's own reader. That costs no inference. */
export async function rescore(
  { id, design, items, arms }: CellPlan,
  log: TrialLog,
  signal?: AbortSignal,
): Promise<void> {
  const names = [...new Set([...arms, ...ARMS].map(({ name }) => name))];
  for await (const item of paced(items, signal)) {
    const hadAliases = () => log.get(id, item.id, names[0] ?? "")?.aliases;
    if (design.task.format.name !== CUSTOM.name && !item.aliases && !hadAliases()) continue;
    for (let sample = 0; ; sample++) {
      const done: StoredTrial[] = [];
      for (const stored of names.flatMap((name) => log.get(id, chainOf({ item: item.id, sample }), name) ?? [])) {
        const fresh = forScoring(design, item, stored, () => done);
        if (JSON.stringify(fresh) !== JSON.stringify(stored)) log.append(fresh);
        done.push(fresh);
      }
      if (done.length === 0) break;
    }
  }
}
