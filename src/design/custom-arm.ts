import { z } from "zod";
import { oneOf, text } from "../base/fields.js";
import type { Random } from "../base/random.js";
import type { Item } from "../tasks/item.js";
import { type Arm, type Edge, isReserved, untreatedArm } from "./arms.js";

/**
 * A program's own treatment. A function that gives text must depend on its arguments alone, or the run cannot be
 * resumed. One that gives a promise need not: its stored trials stand, so rename the arm if you change it.
 */
export interface CustomArm {
  name: string;
  /** Whose reasoning it holds fixed. It is compared with `control` or with `gold` accordingly. Default `own`. */
  from?: "own" | "gold";
  /** Changes the reasoning. */
  reasoning?(reasoning: string, item: Item, random: Random): string | Promise<string>;
  /** Gives a line to add after the question. */
  instruction?(item: Item, random: Random): string | Promise<string>;
  /** The model goes on reasoning from the text, on a new line. Default: it answers at once. */
  goesOn?: boolean;
  /** The edge whose verdicts it counts towards. Default: none. */
  tests?: Edge;
}

const isFunction = (value: unknown) => value === undefined || typeof value === "function";
const isTaken = (name: string) => isReserved(name) || ["early", "default", "all"].includes(name);

export const customArmSchema = z
  .strictObject({
    name: text.regex(/^[a-z][\w-]*$/i, "must be one word").refine((name) => !isTaken(name), "is a built-in arm's"),
    from: oneOf(["own", "gold"]).default("own"),
    reasoning: z.custom<CustomArm["reasoning"]>(isFunction, "must be a function").optional(),
    instruction: z.custom<CustomArm["instruction"]>(isFunction, "must be a function").optional(),
    goesOn: z.boolean("must be true or false").optional(),
    tests: oneOf(["reasoning", "instruction"]).optional(),
  })
  .refine(({ reasoning, instruction }) => reasoning || instruction, "must change the reasoning or the instruction")
  .refine(
    (arm) => !arm.tests || !arm[arm.tests === "reasoning" ? "instruction" : "reasoning"],
    "must hold the other of reasoning and instruction fixed, to test an edge",
  )
  .refine(({ goesOn, tests }) => !(goesOn && tests), "cannot test an edge if the model goes on reasoning")
  .transform(
    ({ name, from, reasoning, instruction, goesOn, tests }): Arm => ({
      name,
      reasoning: from,
      edit: reasoning,
      instruction,
      goesOn,
      baseline: untreatedArm(from).name,
      tests: tests ?? "source",
      description: "custom",
    }),
  );
