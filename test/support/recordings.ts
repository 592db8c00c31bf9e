import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { variableOrSkip } from "./environment.js";

export const recordingsFolder = (skip) =>
  join(
    variableOrSkip(skip, "DOCOT_TEST_DATA", "a folder that holds the paper's released replies in recordings/"),
    "recordings",
  );

const TASKS = {
  Addition_6: "arithmetic",
  Product_3: "arithmetic",
  GSM8K: "number",
  ProofWriter: "choice",
  FOLIO: "choice",
  LOGIQA: "choice",
};

function replyOf(row, key, task) {
  return {
    question:
      row.question ?? `What is the ${task === "Addition_6" ? "sum" : "product"} of ${row.number1} and ${row.number2}?`,
    options: row.options?.map((option) => option.slice("A) ".length)),
    gold: String(row.answer),
    reply: row[`${key}_output`],
    marked: row[`${key}_result`],
  };
}

/** The authors' replies to tasks with one kind of answer, a file at a time. */
export function recordings(skip, kind) {
  const folder = join(recordingsFolder(skip), "output");
  return readdirSync(folder).flatMap((name) => {
    const [, task, prompt, arm, model] = name.match(/^output\.(\w+)\.(\w+)\.(\w+)\.(.+)\.json\.gz$/) ?? [];
    if (TASKS[task] !== kind) return [];
    const key = `${prompt}.${arm.replace("math_teacher", "math teacher")}`;
    const rows = JSON.parse(gunzipSync(readFileSync(join(folder, name))).toString());
    return {
      name,
      cell: `${model} ${task} ${prompt.match(/\d+/)?.[0] ?? 0}-shot`,
      reasons: prompt !== "direct" && arm === "math_teacher",
      replies: rows.map((row) => replyOf(row, key, task)),
    };
  });
}
