import { createHash } from "node:crypto";
import { DocotError } from "../base/errors.js";
import type { RunOptions } from "../base/events.js";
import { killable } from "../base/pace.js";
import { armsToRun, chosenNames, withoutGold } from "../design/arms.js";
import { checkWording } from "../design/check-wording.js";
import type { ConditionPlan } from "../design/planner.js";
import type { Design } from "../design/request.js";
import { fullWording, thinkerInstruction } from "../design/wording.js";
import type { ChatFrame } from "../engines/chat-frame.js";
import { samplingOf } from "../store/fixed-settings.js";
import type { StoredModel } from "../store/manifest.js";
import { parseShard, shareOf } from "../store/shard.js";
import type { TaskEntry } from "../tasks/entries.js";
import type { Item } from "../tasks/item.js";
import { loadTasks } from "../tasks/registry.js";
import type { Task } from "../tasks/task.js";
import { alwaysRepeated } from "./repeat-sample.js";
import { defaultSampling } from "./sampling.js";
import type { Settings } from "./spec/spec.js";

/** One task at one number of shots, which every model gets alike. */
export type Workload = Omit<ConditionPlan, "id" | "design"> & Pick<Design, "task" | "demonstrations" | "wording">;

function workloadOf(task: Task, shots: number, spec: Settings): Workload {
  const items = task.items(spec.items, shots);
  if ((spec.samples ?? 1) > 1 && items.some(({ chain }) => chain))
    throw new DocotError(
      `--samples draws several chains for an item, but the chains of ${task.name} are given.`,
      "Leave it out. To test several chains of one question, give each its own row.",
    );
  const chosen = armsToRun(spec.arms);
  const arms = items.some(({ reasoning }) => reasoning) ? chosen : withoutGold(chosen);
  checkWording(spec.prompts, task, arms, shots);
  return {
    task,
    items,
    arms,
    notApplicable: chosen.filter((arm) => !arms.includes(arm)).map(({ name }) => name),
    demonstrations: task.demonstrations(shots),
    wording: fullWording(spec.prompts, task.format),
  };
}

export async function workloadsOf(
  spec: Settings & { tasks: TaskEntry[] },
  options: RunOptions = {},
): Promise<Workload[]> {
  const notify = (message: string) => options.onEvent?.({ type: "notice", message });
  const tasks = await loadTasks(spec.tasks, spec, options);
  const workloads = await killable(options, () =>
    tasks.flatMap((task) => spec.shots.map((shots) => workloadOf(task, shots, spec))),
  );

  const chosen = chosenNames(spec.arms);
  const added = armsToRun(spec.arms).flatMap(({ name }) => (chosen.includes(name) ? [] : name));
  if (added.length > 0) notify(`Also running ${added.join(" and ")}, which the chosen arms need.`);
  for (const { task, items, demonstrations } of workloads) {
    if (items.length < (spec.items ?? 0))
      notify(`${task.name} has only ${items.length} items at ${demonstrations.length} shots, so all are used.`);
  }
  return workloads.map((workload) => shardOf(workload, spec.shard));
}

/** Mathematics takes about so few. */
const BYTES_A_TOKEN = 2;
/** One huge chain must not take the memory that the others need. */
const MOST_CHAIN_TOKENS = 32_768;

/** Room for the longest given chain. Without it the long ones would be skipped, and the results be of the short ones. */
export function chainTokens(workloads: Workload[]): number {
  const sizes = workloads.flatMap(({ items }) => items.map(({ chain = "" }) => Buffer.byteLength(chain)));
  return Math.min(MOST_CHAIN_TOKENS, Math.ceil(sizes.reduce((a, b) => Math.max(a, b), 0) / BYTES_A_TOKEN));
}

/** `stored` is the run folder's record of the model, which says how it was begun. */
export function plansOf(
  workloads: Workload[],
  spec: Settings,
  model: string,
  frame: ChatFrame,
  more: Pick<Design, "rewritten" | "samplesAnswers"> = {},
  stored: Pick<StoredModel, "sampling" | "fillsTemplate"> = { sampling: defaultSampling(spec, frame) },
): ConditionPlan[] {
  const { placement, seed, maxTokens, thinkingTokens, samples, probabilities } = spec;
  const sampling = samplingOf(spec, stored);
  const hasOwnInstruction = frame.thinking && !stored.fillsTemplate && spec.prompts.cot === undefined;
  const forThinker = (work: Workload) => ({
    ...work,
    wording: { ...work.wording, cot: thinkerInstruction(work.task.format, work.demonstrations.length) },
  });
  return (hasOwnInstruction ? workloads.map(forThinker) : workloads).map(
    ({ task, demonstrations, wording, ...work }) => ({
      id: { model, task: task.name, shots: demonstrations.length },
      design: { frame, placement, seed, maxTokens, thinkingTokens, task, demonstrations, wording, sampling, ...more },
      samples,
      probabilities,
      ...work,
    }),
  );
}

/** An item's other columns change no trial. */
const asked = ({ columns, ...item }: Item) => item;

/** A shard has some items in every arm, since an item's arms need each other and share their prefixes. */
function shardOf(workload: Workload, shard: string | undefined): Workload {
  if (shard === undefined) return workload;
  const { items, demonstrations, wording, task } = workload;
  const hash = createHash("sha256").update(JSON.stringify([demonstrations.map(asked), wording, task.noun]));
  for (const item of items) hash.update(JSON.stringify(asked(item)));
  const whole = { items: items.length, digest: hash.digest("hex"), alwaysRepeated: alwaysRepeated(items) };
  return { ...workload, items: shareOf(items, parseShard(shard)), whole };
}
