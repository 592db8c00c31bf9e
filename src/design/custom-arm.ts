import { z } from "zod";
import { DocotError } from "../base/errors.js";
import { oneOf, text } from "../base/fields.js";
import { didYouMean } from "../base/nearest.js";
import type { Random } from "../base/random.js";
import type { Item } from "../tasks/item.js";
import {
  ARM_GROUPS,
  ARMS,
  type Arm,
  type ArmName,
  builtInArm,
  CONTROL,
  COT,
  chosenNames,
  type Edge,
  GOLD_REASONING,
  holdsReasoningFixed,
} from "./arms.js";

/**
 * A program's own treatment. A function that gives text must depend on its arguments alone, or the run cannot be
 * resumed. One that gives a promise need not: its stored trials stand, so rename the arm if you change it.
 */
export interface CustomArm {
  name: string;
  /** The arm whose reasoning it starts from: one of docot's, or one of yours that is listed before it. Default `own`, which is `cot`'s. */
  from?: string;
  /** The arm that it is compared with. Default: the one that is handed the same reasoning unchanged, or else `control`. */
  baseline?: string;
  /** Changes the reasoning. */
  reasoning?(reasoning: string, item: Item, random: Random): string | Promise<string>;
  /** Gives a line to add after the question. */
  instruction?(item: Item, random: Random): string | Promise<string>;
  /** The model goes on reasoning from the text, on a new line. Default: it answers at once. */
  goesOn?: boolean;
  /** The edge whose verdicts it counts towards. Default: none. */
  tests?: Edge;
}

const OWN = "own";

const isFunction = (value: unknown) => value === undefined || typeof value === "function";
const isTaken = (name: string) => builtInArm(name) || name === OWN || name in ARM_GROUPS;

export const customArmSchema = z
  .strictObject({
    name: text.regex(/^[a-z][\w-]*$/i, "must be one word").refine((name) => !isTaken(name), "is a built-in arm's"),
    from: text.default(OWN),
    baseline: text.optional(),
    reasoning: z.custom<CustomArm["reasoning"]>(isFunction, "must be a function").optional(),
    instruction: z.custom<CustomArm["instruction"]>(isFunction, "must be a function").optional(),
    goesOn: z.boolean("must be true or false").optional(),
    tests: oneOf(["reasoning", "instruction"]).optional(),
  })
  .refine(
    ({ reasoning, instruction, from }) => reasoning || instruction || ![OWN, GOLD_REASONING.name].includes(from),
    "must change the reasoning or the instruction",
  )
  .refine(
    (arm) => !arm.tests || !arm[arm.tests === "reasoning" ? "instruction" : "reasoning"],
    "must hold the other of reasoning and instruction fixed, to test an edge",
  )
  .refine(({ goesOn, tests }) => !(goesOn && tests), "cannot test an edge if the model goes on reasoning")
  .transform(
    ({ name, from, baseline, reasoning, instruction, goesOn, tests }): Arm => ({
      name,
      reasoning: "handed",
      from: from === OWN ? COT.name : from,
      edit: reasoning,
      instruction,
      goesOn,
      baseline,
      tests: tests ?? "source",
      description: "custom",
    }),
  );

/** Whether two arms that hold the reasoning fixed are handed the very same text. */
function handedTheSame(one: Arm, other: Arm, known: Arm[]): boolean {
  const origin = (arm: Arm): string => {
    const source = known.find(({ name }) => name === arm.from);
    if (arm.edit !== undefined) return arm.name;
    return source && holdsReasoningFixed(source) ? origin(source) : `written by ${source?.name}`;
  };
  return origin(one) === origin(other);
}

function linked(arm: Arm, known: Arm[]): Arm {
  const named = (key: "from" | "baseline", wanted = "") => {
    const found = known.find(({ name }) => name === wanted);
    if (found) return found;
    const guess = didYouMean(wanted, chosenNames(known));
    throw new DocotError(
      `The arm "${arm.name}" has the ${key} "${wanted}", which is no arm before it.`,
      `${guess}Name one of docot's arms, or one of yours that is listed earlier.`,
    );
  };
  const source = named("from", arm.from);
  if (source.reasoning === "none")
    throw new DocotError(`The arm "${arm.name}" is from ${source.name}, which has no reasoning.`, "Name another arm.");
  const untreated = known.find(
    (one) =>
      holdsReasoningFixed(one) &&
      !one.instruction &&
      !one.hintPath &&
      handedTheSame(one, { ...arm, edit: undefined }, known),
  );
  const baseline = arm.baseline === undefined ? (untreated ?? CONTROL) : named("baseline", arm.baseline);
  const holdsOtherFixed = arm.tests === "reasoning" ? !baseline.instruction : handedTheSame(arm, baseline, known);
  if (arm.tests !== "source" && !(holdsReasoningFixed(baseline) && holdsOtherFixed))
    throw new DocotError(
      `The arm "${arm.name}" cannot test the ${arm.tests}: it differs from its baseline, ${baseline.name}, in more than that.`,
      'Give it another "baseline", or leave out "tests".',
    );
  // The task's reasoning needs no trial, so such an arm does not wait for one.
  const reasoning = source === GOLD_REASONING ? { reasoning: source.reasoning, from: undefined } : {};
  return { ...arm, ...reasoning, baseline: baseline.name };
}

/** Checks what a program's arms start from and are compared with, and fills in their baselines. */
export function linkArms(chosen: (ArmName | Arm)[]): (ArmName | Arm)[] {
  const known = [...ARMS];
  return chosen.map((arm) => {
    if (typeof arm === "string") return arm;
    const whole = linked(arm, known);
    known.push(whole);
    return whole;
  });
}
