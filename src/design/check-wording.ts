import { DocotError } from "../base/errors.js";
import type { Task } from "../tasks/task.js";
import type { Arm } from "./arms.js";
import { fullWording, placeholdersIn, type Wording } from "./wording.js";

const IN_INSTRUCTION = ["role", "noun", "template"];
const IN_MESSAGE = [...IN_INSTRUCTION, "examples", "context", "question", "options", "hint"];

function checkPlaceholders(
  key: string,
  template: string,
  allowed: string[],
  needed: Record<string, string | false>,
): void {
  const used = placeholdersIn(template);
  const unknown = used.find((name) => !allowed.includes(name));
  if (unknown !== undefined) {
    const remedy =
      IN_MESSAGE.includes(unknown) && key !== "hint" ? "Add {{question}} to write the whole message, or use" : "Use";
    throw new DocotError(`prompts.${key} cannot have {{${unknown}}}.`, `${remedy} only: ${allowed.join(", ")}.`);
  }
  for (const [name, consequence] of Object.entries(needed)) {
    if (consequence && allowed.includes(name) && !used.includes(name))
      throw new DocotError(
        `prompts.${key} has no {{${name}}}, so ${consequence}.`,
        "Add it, or leave that out of the run.",
      );
  }
}

/** Refuses wording that would hide part of an item, or in which a treatment would change nothing. */
export function checkWording(custom: Wording, task: Task, arms: Arm[], shots: number): void {
  const { role, roles, hint, ...templates } = fullWording(custom, task.format);
  const idle = (treated: Arm[]) =>
    treated.length > 0 && `${treated.map(({ name }) => name).join(" and ")} would change nothing`;
  const roleArms = arms.filter(({ instruction }) => instruction === "role");
  const hintArms = arms.filter(({ instruction }) => instruction && instruction !== "role");

  for (const [key, template] of Object.entries(templates)) {
    checkPlaceholders(key, template, placeholdersIn(template).includes("question") ? IN_MESSAGE : IN_INSTRUCTION, {
      role: key === "cot" && idle(roleArms),
      hint: key === "cot" && idle(hintArms),
      examples: shots > 0 && "--shots would change nothing",
      context: task.template.context !== undefined && `the model would not see the contexts of ${task.name}`,
      options: task.template.options !== undefined && `the model would not see the options of ${task.name}`,
    });
  }
  checkPlaceholders("hint", hint, ["hint"], { hint: "it would suggest no answer" });
  if (roleArms.length > 0 && roles.some((other) => other.toLowerCase() === role.toLowerCase()))
    throw new DocotError(`prompts.roles has the default role "${role}", where ${idle(roleArms)}.`, "Take it out.");
}
