import type { RunOptions } from "../base/events.js";
import { imaginedTrials } from "../design/request.js";
import { chatFrame } from "../engines/chat-frame.js";
import { promptText } from "../engines/engine.js";
import type { Settings } from "../run/spec/spec.js";
import { plansOf, workloadsOf } from "../run/workloads.js";
import type { TaskEntry } from "../tasks/entries.js";
import type { AnswerFormat } from "../tasks/formats/format.js";
import type { Item } from "../tasks/item.js";

export interface TaskPreview {
  task: string;
  /** The name of its answer format. */
  kind: string;
  shots: number;
  items: Item[];
  /** For the first item, as a model with no chat template gets them. Null for an arm that would be skipped. */
  prompts: Record<string, string | null>;
  notApplicable: string[];
}

const STAND_IN = "The model's own steps stand here. They hold 2 or 3 facts. The last fact gives 1 result.";

/** A reply as it might be: with the gold reasoning, if there is any. */
export const imaginedReply = ({ reasoning = STAND_IN, answer }: Item, format: AnswerFormat) =>
  `${reasoning}\nAnswer: ${format.conclusion(answer)}`;

/** A task's items and prompts, at the first number of shots. It needs no model. */
export async function previewTask(entry: TaskEntry, settings: Settings, options: RunOptions): Promise<TaskPreview> {
  const workloads = await workloadsOf({ ...settings, tasks: [entry], shots: settings.shots.slice(0, 1) }, options);
  const [plan] = plansOf(workloads, settings, "", chatFrame({ template: null }, ""));
  const first = plan?.items[0];
  if (!plan || !first) throw new Error("A task has at least one item.");
  const { id, design, items, arms, notApplicable } = plan;
  const prompts = imaginedTrials(design, first, arms, imaginedReply(first, design.task.format)).map(
    ([arm, planned]) => {
      return [arm.name, "request" in planned ? promptText(planned.request.prompt) : null];
    },
  );
  return {
    task: id.task,
    kind: design.task.format.name,
    shots: id.shots,
    items,
    prompts: Object.fromEntries(prompts),
    notApplicable,
  };
}
