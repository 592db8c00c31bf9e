// Which chains of a run folder are searched, and how their rollouts are drawn.
import { z } from "zod";
import { unknownItem } from "../../analysis/item.js";
import { type Condition, observeRun } from "../../analysis/observations.js";
import type { ConditionFilter } from "../../analysis/options.js";
import { strictRule } from "../../analysis/options.js";
import { score } from "../../analysis/score.js";
import { selectConditions } from "../../analysis/select.js";
import { itemIds } from "../../analysis/trials.js";
import { DocotError } from "../../base/errors.js";
import type { RunOptions } from "../../base/events.js";
import { flagOf, whole } from "../../base/fields.js";
import { COT } from "../../design/arms.js";
import { writtenIn } from "../../design/own-reasoning.js";
import { type RolloutPlan, type RolloutSetting, rolloutPlan } from "../../design/rollouts.js";
import { conditionName, type StoredTrial } from "../../design/trial.js";
import { chatFrame } from "../../engines/chat-frame.js";
import type { EngineOptions } from "../../engines/engine.js";
import { samplingOf } from "../../store/fixed-settings.js";
import type { Manifest, StoredModel } from "../../store/manifest.js";
import { CUSTOM } from "../../tasks/formats/custom.js";
import { formatOf } from "../../tasks/formats/formats.js";

export interface StepsOptions
  extends ConditionFilter,
    Pick<EngineOptions, "workers" | "threads" | "sequences" | "context" | "gpu" | "nativeConfig" | "plain"> {
  /** The id of one item. */
  item?: string;
  /** Or this many items of each model and task, in the order of their ids. Default 1. */
  items?: number;
  /** Which of an item's chains, from 0. */
  sample?: number;
  /** The most tokens that the model may write for all these chains, those of earlier calls included. */
  budget?: number;
  /** The longest rollout. Default: the run's limit on a reply. */
  maxTokens?: number;
  /** How far the chance of the answer must move at a step. Default: the run's, or 0.05. */
  margin?: number;
  /** The chance of marking any step of a chain falsely. Default: the run's, or 0.01. */
  alpha?: number;
  /** Where the run's model is now, if it has moved or is served at another address. */
  modelAt?: string;
  /** The model that the run's adapter is put on, likewise. */
  base?: string;
}

const counts = z.object({
  items: whole(1, 1_000_000).optional(),
  sample: whole(0, 255).default(0),
  budget: whole(0, Number.MAX_SAFE_INTEGER).optional(),
  maxTokens: whole(1, 1_000_000).optional(),
});

const AFTER_GREEDY_RUN = { temperature: 0.6 };

function checked(options: StepsOptions): StepsOptions {
  const { data, error } = counts.safeParse(options);
  const [issue] = error?.issues ?? [];
  if (issue) throw new DocotError(`${flagOf(issue.path.join())} ${issue.message}.`, "Change it, or leave it out.");
  if (options.item !== undefined && options.items !== undefined)
    throw new DocotError("--item and --items cannot be used together.", "Leave one out.");
  return { ...options, ...data };
}

function settingFor({ spec }: Manifest, model: StoredModel, options: StepsOptions): RolloutSetting {
  const frame = chatFrame(model, model.name, spec);
  const limit = model.thinking ? (spec.thinkingTokens ?? spec.maxTokens) : spec.maxTokens;
  return {
    ...strictRule(options, spec),
    frame: model.thinking ? frame : { ...frame, thinking: undefined },
    weightsSha256: model.weightsSha256,
    seed: spec.seed,
    sampling: samplingOf(spec, model) ?? AFTER_GREEDY_RUN,
    maxTokens: options.maxTokens ?? limit,
  };
}

/** Gives a reason if there is nothing to search. */
function planOf(trial: StoredTrial | undefined, setting: RolloutSetting): RolloutPlan | string {
  if (!trial || !("reply" in trial)) return `it has no reply in the arm ${COT.name}`;
  if (formatOf(trial) === CUSTOM)
    throw new DocotError(
      `The answers of ${trial.task} are read by a program's own function, which the run folder does not hold.`,
      "Use a task whose answers docot reads.",
    );
  const { answer, outcome } = score(trial);
  if (answer === null) return outcome === "truncated" ? "its reply was cut off" : "its reply has no answer";
  return writtenIn(trial).trim() ? rolloutPlan(trial, answer, setting) : "its reply has no reasoning";
}

/** The caller closes `trials`. */
export function chooseChains(folder: string, given: StepsOptions, { onEvent }: RunOptions) {
  const options = checked(given);
  const { item, items = 1, sample, budget = Number.POSITIVE_INFINITY } = options;
  const { manifest, conditions, log: trials } = observeRun(folder, false, () => false);
  const passedOver: string[] = [];

  function plansIn(condition: Condition): RolloutPlan[] {
    const model = manifest.models.find(({ name }) => name === condition.id.model);
    if (!model || manifest.imported)
      throw new DocotError(
        `${folder} holds imported trials, so it has no model to sample from.`,
        "Run a model on those chains with `docot run --column chain=NAME`, and search that folder.",
      );
    const setting = settingFor(manifest, model, options);
    const plans: RolloutPlan[] = [];
    for (const id of item === undefined ? itemIds([condition]) : [item]) {
      if (plans.length === items || !condition.items.has(id)) break;
      const plan = planOf(trials.get(condition.id, { item: id, sample }, COT.name), setting);
      if (typeof plan !== "string") plans.push(plan);
      else
        passedOver.push(
          `Item ${id}${sample ? `, sample ${sample},` : ""} of ${conditionName(condition.id)}, cannot be searched: ${plan}.`,
        );
    }
    return plans;
  }

  try {
    const chosen = selectConditions(conditions, ({ id }) => id, options);
    if (item !== undefined && !chosen.some(({ items }) => items.has(item))) throw unknownItem(item, folder, chosen);
    const plans = chosen.flatMap(plansIn);
    if (plans.length === 0)
      throw new DocotError(
        passedOver[0] ?? `${folder} has no trials to search.`,
        `Choose an item on which the model reasoned and answered in the arm ${COT.name}.`,
      );
    for (const message of passedOver) onEvent?.({ type: "notice", message });
    return { manifest, trials, plans, budget };
  } catch (error) {
    trials.close();
    throw error;
  }
}
