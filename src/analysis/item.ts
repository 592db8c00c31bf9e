import { distance } from "fastest-levenshtein";
import { DocotError } from "../base/errors.js";
import { builtInArm } from "../design/arms.js";
import type { ConditionId } from "../design/trial.js";
import { type Condition, observeRun } from "./observations.js";
import type { ConditionFilter } from "./options.js";
import { passes, refuseUnknown, selectConditions } from "./select.js";
import { itemIds, samplesIn, type Trial, trialsOfItem } from "./trials.js";

export interface ItemOptions extends ConditionFilter {
  arms?: string[];
  reread?: boolean;
}

export interface ItemInArm {
  arm: string;
  /** Missing if it has not run. */
  trial?: Trial;
  /** The trial that the analysis pairs it with. */
  baseline?: Trial;
  /** The trial to set its prompt against: the baseline, or for `control` the `cot` whose reasoning it is handed. */
  origin?: Trial;
}

/** One item in one condition. */
export interface ItemView extends ConditionId, Pick<Trial, "item" | "sample" | "question" | "options" | "gold"> {
  arms: ItemInArm[];
}

const IDS_NAMED = 5;

export function unknownItem(item: string, place: string, conditions: Condition[]): DocotError {
  const ids = itemIds(conditions);
  if (ids.length === 0)
    return new DocotError(`${place} has no trials.`, "Choose another model, task or shots, or run the experiment.");
  // Of ids that are spelt equally near, the nearer number is the likelier one.
  const apart = (id: string) => Math.abs(Number(id) - Number(item)) || 0;
  const nearest = ids
    .map((id) => ({ id, edits: distance(id.toLowerCase(), item.toLowerCase()) }))
    .sort((a, b) => a.edits - b.edits || apart(a.id) - apart(b.id))
    .slice(0, IDS_NAMED)
    .map(({ id }) => `"${id}"`);
  const span = ids.length > IDS_NAMED ? ` Its ${ids.length} ids run from "${ids[0]}" to "${ids.at(-1)}".` : "";
  return new DocotError(`${place} has no item "${item}".`, `The nearest are ${nearest.join(", ")}.${span}`);
}

function viewOf(condition: Condition, trials: Trial[], chosen: string[] | undefined): ItemView[] {
  const inArm = (name: string | undefined) => trials.find(({ arm }) => arm === name);
  const arms = [...condition.arms.keys()]
    .filter((arm) => chosen?.includes(arm) ?? true)
    .map((arm) => {
      const baseline = inArm(condition.design.find(({ name }) => name === arm)?.baseline);
      const row = builtInArm(arm);
      const origin = row?.baseline ? baseline : (inArm(row?.from) ?? baseline);
      return { arm, trial: inArm(arm), baseline, origin };
    });
  if (!trials[0] || arms.length === 0) return [];
  const { item, sample, question, options, gold } = trials[0];
  return [{ ...condition.id, item, sample, question, options, gold, arms }];
}

/** An item in each chosen condition that has it. No other trial is scored. */
export function readItem(folder: string, item: string, options: ItemOptions = {}): ItemView[] {
  const { conditions, log } = observeRun(
    folder,
    options.reread,
    (trial) => trial.item === item && passes(trial, options),
  );
  try {
    const chosen = selectConditions(conditions, ({ id }) => id, options);
    const holding = chosen.filter(({ items }) => items.has(item));
    if (holding.length === 0)
      throw unknownItem(item, chosen.length < conditions.length ? `The chosen part of ${folder}` : folder, chosen);
    refuseUnknown("arm", options.arms, new Set(holding.flatMap(({ arms }) => [...arms.keys()])));
    return holding.flatMap((condition) =>
      samplesIn(condition).flatMap((sample) =>
        viewOf(condition, [...trialsOfItem(condition, log, item, sample)], options.arms),
      ),
    );
  } finally {
    log.close();
  }
}
