import { Command } from "commander";
import { codeOf, DocotError } from "../base/errors.js";
import { DOCOT_VERSION } from "../base/installation.js";
import { terminalSafe } from "../base/terminal-safe.js";
import { benchCommand } from "./bench.js";
import { compareCommand } from "./compare.js";
import { doctorCommand } from "./doctor.js";
import { exportCommand } from "./export.js";
import { importCommand } from "./import.js";
import { judgeCommand } from "./judge.js";
import { labelsCommand } from "./labels.js";
import { mergeCommand } from "./merge.js";
import { modelsCommand } from "./models.js";
import { pullCommand } from "./pull.js";
import { reportCommand } from "./report.js";
import { runCommand } from "./run.js";
import { showCommand } from "./show.js";
import { stepsCommand } from "./steps.js";
import { tasksCommand } from "./tasks.js";

process.stdout.on("error", (error) => {
  // A reader such as `head` may leave early.
  if (codeOf(error) === "EPIPE") process.exit();
  console.error(`error: Cannot write the output, so it is incomplete: ${error.message}. Send it somewhere with room.`);
  process.exit(1);
});

/** Commander puts its suggestion on a line of its own. */
function withOneLineErrors(command: Command): Command {
  for (const inner of command.commands) withOneLineErrors(inner);
  return command.configureOutput({
    outputError: (text, write) => write(`${terminalSafe(text.trim().replace(/\s*\n\s*/g, " "))}\n`),
  });
}

try {
  const docot = new Command("docot")
    .description("Tests whether a language model's chain of thought causes its answer.")
    .version(DOCOT_VERSION)
    .addCommand(runCommand)
    .addCommand(mergeCommand)
    .addCommand(reportCommand)
    .addCommand(showCommand)
    .addCommand(stepsCommand)
    .addCommand(compareCommand)
    .addCommand(judgeCommand)
    .addCommand(labelsCommand)
    .addCommand(tasksCommand)
    .addCommand(modelsCommand)
    .addCommand(pullCommand)
    .addCommand(doctorCommand)
    .addCommand(benchCommand)
    .addCommand(exportCommand)
    .addCommand(importCommand);
  await withOneLineErrors(docot).parseAsync();
} catch (error) {
  // A system call's error already names its file. Anything else is a bug, and keeps its stack trace.
  if (!(error instanceof DocotError || (error instanceof Error && "syscall" in error))) throw error;
  console.error(`error: ${terminalSafe(error.message)}`);
  process.exitCode = 1;
}
