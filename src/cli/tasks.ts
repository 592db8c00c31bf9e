import { Command } from "commander";
import { terminalSafe } from "../base/terminal-safe.js";
import { formatOption, printJson } from "./options.js";
import { specInput, taskOptions } from "./spec-flags.js";

type Flags = Record<string, unknown> & { format: "text" | "json"; experiment?: string };

async function show(task: string, { format, experiment, ...flags }: Flags): Promise<void> {
  const { parseTaskSettings } = await import("../run/spec/spec.js");
  const { taskLabel } = await import("../tasks/entries.js");
  const { values, placeOf } = await specInput(experiment, flags);
  const { models, tasks, ...rest } = values;
  const settings = parseTaskSettings({ ...rest, tasks: [task, tasks ?? []].flat() }, placeOf);
  // The experiment file may say how to read this very file.
  const { resolve } = await import("node:path");
  const isMeant = (one: (typeof settings.tasks)[number]) =>
    (typeof one === "object" && one.name === task) || resolve(taskLabel(one)) === resolve(task);
  const entry = settings.tasks.findLast(isMeant) ?? task;

  const onEvent = (event: { type: string; message?: string }) =>
    event.message && console.error(terminalSafe(event.message));
  const preview = await (await import("../tools/task-preview.js")).previewTask(entry, settings, {
    onEvent,
    offline: settings.offline,
  });
  if (format === "json") printJson(preview);
  else
    console.log((await import("../report/terminal/tasks-text.js")).previewText(preview, settings.items !== undefined));
}

const showCommand = new Command("show")
  .description("print a task's items as they are read, and each arm's prompt, with no model")
  .argument(
    "<task-or-file>",
    "a built-in task; a JSONL, JSON, CSV, TSV, Parquet or .xlsx file; a folder of them; or hf:<owner>/<dataset>",
  )
  .addOption(formatOption("text", "json"))
  .option("--experiment <file>", "take prompts and other settings from an experiment file")
  .action(show);
taskOptions(showCommand);

const listCommand = new Command("list")
  .description("list the built-in tasks, their arms, and whether their data is here")
  .addOption(formatOption("text", "json"))
  .action(async ({ format }: Flags) => {
    const tasks = (await import("../tools/task-preview.js")).listTasks();
    if (format === "json") printJson({ tasks });
    else console.log((await import("../report/terminal/tasks-text.js")).listingText(tasks));
  });

export const tasksCommand = new Command("tasks")
  .description("list the tasks, or show one's items and prompts")
  .addCommand(listCommand, { isDefault: true })
  .addCommand(showCommand);
