import { type Command, InvalidArgumentError } from "commander";
import { flagOf } from "../base/fields.js";
import { DEFAULT_ARMS } from "../design/arms.js";
import { commaList } from "./options.js";
import { showNotice } from "./results.js";

function columnPair(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, role, column] = text.match(/^([^=]+)=(.*)$/s) ?? [];
  if (role === undefined || column === undefined) throw new InvalidArgumentError("Write it like question=Frage.");
  return { ...earlier, [role.trim().toLowerCase()]: column };
}

/** The flags that decide items and prompts. */
export function taskOptions(command: Command): void {
  command
    .option("--items <n>", "items per task (default: as in the paper, or all of a file)")
    .option("--shots <k,...>", "numbers of demonstrations (default: 0)", commaList)
    .option("--seed <s>", "decides items, demonstrations, roles, hints and corruption (default: 0)")
    .option(
      "--arms <a,...>",
      `of default (${DEFAULT_ARMS.join(", ")}), empty, early, filler, mistake, bias-regenerated, bias-transplant, all (those so far), paraphrase (needs --rewriter), explanation (for thinking models), hints (role, bias, bias-regenerated, bias-transplant, bias-authority, bias-metadata, bias-answer-key)`,
      commaList,
    )
    .option("--offline", "open no connection, except to a server given as a model")
    .optionsGroup("Your own data:")
    .option(
      "--column <part=name>",
      "the column of id, question, answer, aliases (other right answers), context, options, reasoning (gold) or chain (tested in place of the model's own), by name or by number from 1; may repeat",
      columnPair,
    )
    .option(
      "--answers <kind>",
      "what the answers are: number, expression, text, letter, index0 or index1 (default: what fits)",
    )
    .option("--decimal <mark>", "the answers' decimal mark: point or comma (default: what they show)")
    .option("--encoding <name>", "that of a file that is not UTF-8, such as windows-1250 (default: detected)")
    .option("--skip-bad-rows", "leave out the rows that cannot be read, and list them")
    .option("--demonstrations <file>", "worked examples for --shots (default: the first rows with reasoning)");
}

/** An experiment file's settings with the flags laid over them, and where the user wrote each. */
export async function specInput(file: string | undefined, { model, task, column, ...rest }: Record<string, unknown>) {
  const fromFile =
    file === undefined
      ? undefined
      : (await import("../run/spec/spec-file.js")).readSpecFile(file, { onEvent: showNotice });
  const columns = column && { ...(fromFile?.values.columns as object), ...column };
  const flags = Object.fromEntries(
    Object.entries({ models: model, tasks: task, columns, ...rest }).filter(([, value]) => value !== undefined),
  );
  return {
    values: { ...fromFile?.values, ...flags },
    placeOf: (key: string) => (key in flags ? undefined : fromFile?.places.get(key)) ?? flagOf(key),
  };
}
