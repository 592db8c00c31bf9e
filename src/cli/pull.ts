import { Command } from "commander";
import { terminalSafe } from "../base/terminal-safe.js";
import { interruptible } from "./interruptible.js";

export const pullCommand = new Command("pull")
  .description("fetch tasks, models, or all that an experiment file needs, for running with no network")
  .argument("<what...>", "a task, a model, or an experiment.yaml")
  .option("--from <file-or-folder>", "take data sets from a copy of their upstream files instead")
  .action(async (wanted: string[], { from }: { from?: string }) => {
    const { pull } = await import("../tools/pull.js");
    const { cachePath } = await import("../base/installation.js");
    await interruptible(async (options) => {
      // A licence is part of the result, not of the progress.
      const onEvent: typeof options.onEvent = (event) =>
        event.type === "notice" ? console.log(terminalSafe(event.message)) : options.onEvent?.(event);
      for (const what of wanted) {
        const ready = await pull(what, from, { ...options, onEvent });
        console.log(ready.length > 0 ? `Ready: ${terminalSafe(ready.join(", "))}.` : "There is nothing to fetch.");
      }
      console.log(`The cache is ${cachePath()}. A copy works anywhere that DOCOT_HOME names it.`);
    }, "Run the same command to go on.");
  });
