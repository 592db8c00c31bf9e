import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { importRun } from "../../src/store/import/import.js";
import { temporaryFolder } from "./folders.js";

export function writeLines(rows, name = "trials.jsonl") {
  const path = join(temporaryFolder(), name);
  writeFileSync(path, rows.map((row) => `${typeof row === "string" ? row : JSON.stringify(row)}\n`).join(""));
  return path;
}

export async function importRows(rows) {
  const out = temporaryFolder();
  await importRun([writeLines(rows)], out);
  return out;
}

/** Trials whose gold answer is 1. Each arm is a function from the item's index to its answer, or to a trial's fields. */
export function rowsOf(items, arms, about = (_index) => ({})) {
  return Array.from({ length: items }, (_, index) =>
    Object.entries(arms).flatMap(([arm, answerOf]) => {
      const given = answerOf(index);
      if (given === undefined) return [];
      const fields = typeof given === "object" && given !== null ? given : { answer: given };
      const trial = {
        model: "m",
        task: "t",
        shots: 0,
        item: index,
        arm,
        gold: 1,
        prompt: `${arm} ${index}`,
        reply: "",
      };
      return [{ ...trial, ...about(index), ...fields }];
    }),
  ).flat();
}
