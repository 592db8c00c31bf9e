import type { RunOptions } from "../base/events.js";
import { killable } from "../base/pace.js";
import { armsToRun, chosenNames } from "../design/arms.js";
import { checkWording } from "../design/check-wording.js";
import { fullWording } from "../design/wording.js";
import type { ChatFrame } from "../engines/chat-frame.js";
import type { TaskEntry } from "../tasks/entries.js";
import { loadTasks } from "../tasks/registry.js";
import type { Task } from "../tasks/task.js";
import type { CellPlan } from "./cell.js";
import { shardOf } from "./folder/sharding.js";
import type { Design } from "./plan.js";
import type { Settings } from "./spec/spec.js";

/** One task at one number of shots, which every model gets alike. */
export type Workload = Omit<CellPlan, "id" | "design"> & Pick<Design, "task" | "demonstrations" | "wording">;

function workloadOf(task: Task, shots: number, spec: Settings): Workload {
  const items = task.items(spec.items, shots);
  const chosen = armsToRun(spec.arms);
  const arms = items.some(({ reasoning }) => reasoning)
    ? chosen
    : chosen.filter(({ reasoning }) => reasoning !== "gold");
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

export function plansOf(
  workloads: Workload[],
  spec: Settings,
  model: string,
  frame: ChatFrame,
  rewritten?: Design["rewritten"],
): CellPlan[] {
  const { placement, seed, maxTokens, thinkingTokens, temperature, topP, topK, samples, probabilities } = spec;
  const sampling = temperature ? { temperature, topP, topK } : undefined;
  return workloads.map(({ task, demonstrations, wording, ...work }) => ({
    id: { model, task: task.name, shots: demonstrations.length },
    design: { frame, placement, seed, maxTokens, thinkingTokens, task, demonstrations, wording, rewritten, sampling },
    samples,
    probabilities,
    ...work,
  }));
}
