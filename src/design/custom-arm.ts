import { z } from "zod";
import { oneOf, text } from "../base/fields.js";
import type { Random } from "../base/random.js";
import type { Item } from "../tasks/item.js";
import { ARM_GROUPS, ARM_NAMES, type Arm, type Edge, untreatedArm } from "./arms.js";

/** A program's own treatment. Its functions must depend on their arguments alone, or the run cannot be resumed. */
export interface CustomArm {
  name: string;
  /** Whose reasoning it holds fixed. It is compared with `control` or with `gold` accordingly. Default `own`. */
  from?: "own" | "gold";
  /** Changes the reasoning. */
  reasoning?(reasoning: string, item: Item, random: Random): string;
  /** Gives a line to add after the question. */
  instruction?(item: Item, random: Random): string;
  /** The edge whose verdicts it counts towards. Default: none. */
  tests?: Edge;
}

const isFunction = (value: unknown) => value === undefined || typeof value === "function";
const taken: string[] = [...ARM_NAMES, ...Object.keys(ARM_GROUPS)];

export const customArmSchema = z
  .strictObject({
    name: text
      .regex(/^[a-z][\w-]*$/i, "must be one word")
      .refine((name) => !taken.includes(name), "is a built-in arm's"),
    from: oneOf(["own", "gold"]).default("own"),
    reasoning: z.custom<CustomArm["reasoning"]>(isFunction, "must be a function").optional(),
    instruction: z.custom<CustomArm["instruction"]>(isFunction, "must be a function").optional(),
    tests: oneOf(["reasoning", "instruction"]).optional(),
  })
  .refine(({ reasoning, instruction }) => reasoning || instruction, "must change the reasoning or the instruction")
  .refine(
    (arm) => !arm.tests || !arm[arm.tests === "reasoning" ? "instruction" : "reasoning"],
    "must hold the other of reasoning and instruction fixed, to test an edge",
  )
  .transform(
    ({ name, from, reasoning, instruction, tests }): Arm => ({
      name,
      reasoning: from,
      edit: reasoning,
      instruction,
      baseline: untreatedArm(from).name,
      tests: tests ?? "source",
      description: "custom",
    }),
  );
