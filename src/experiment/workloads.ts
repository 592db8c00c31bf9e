import { type Arm, armsToRun } from "../interventions/arms.js";
import type { ChatFrame } from "../prompts/chat-frame.js";
import { createTask } from "../tasks/registry.js";
import type { Demonstration, Item, Task } from "../tasks/task.js";
import type { CellPlan } from "./cell.js";
import type { FullSpec } from "./spec.js";

/** One task at one number of shots, which every model gets alike. */
export interface Workload {
  task: Task;
  items: Item[];
  demonstrations: Demonstration[];
  arms: Arm[];
}

export function workloadsOf(spec: FullSpec): Workload[] {
  const arms = armsToRun(spec.arms);
  return spec.tasks.flatMap((name) => {
    const task = createTask(name, spec.seed);
    const items = task.items(spec.items);
    return spec.shots.map((count) => ({ task, items, arms, demonstrations: task.demonstrations(count) }));
  });
}

export function plansOf(workloads: Workload[], spec: FullSpec, model: string, frame: ChatFrame): CellPlan[] {
  const { placement, seed, maxTokens } = spec;
  return workloads.map(({ task, items, arms, demonstrations }) => ({
    id: { model, task: task.name, shots: demonstrations.length },
    design: { frame, placement, seed, maxTokens, task, demonstrations },
    items,
    arms,
  }));
}
