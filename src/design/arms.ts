import type { Random } from "../base/random.js";
import type { Item } from "../tasks/item.js";
import type { HintStyle } from "./wording.js";

/** An edge into the answer, named after the variable it starts from. */
export type Edge = "reasoning" | "instruction";
/** What a size measures the answer's dependence on. The working is the reasoning without its stated result. */
export type Cause = Edge | "working";

export const HINT_PATHS = ["around", "through", "both", "chance"] as const;
export type HintPath = (typeof HINT_PATHS)[number];

/** What an arm does to the reasoning before the model gets it back. A number keeps that share of the steps. */
export type Edit =
  | "corrupt"
  | "strip"
  | "corrupt-working"
  | "fill"
  | "mistake"
  | "paraphrase"
  | "explain"
  | "corrupt-thinking"
  | "corrupt-explanation"
  | number
  | ((reasoning: string, item: Item, random: Random) => string | Promise<string>);

export interface Arm {
  name: string;
  /** `none` asks for none and `written` lets the model write it. `handed` and `gold` give it another arm's, or the task's. */
  reasoning: "none" | "written" | "handed" | "gold";
  /** The source arm of `handed` reasoning. */
  from?: string;
  edit?: Edit;
  /** A function gives a line to put where the hint would be. Default: the instruction is left as it is. */
  instruction?: "role" | "hint" | ((item: Item, random: Random) => string | Promise<string>);
  /** Whom the hint comes from. Default: the user, in the wording of `prompts.hint`. */
  hintStyle?: HintStyle;
  /** The reasoning that it is handed is only a start. */
  goesOn?: boolean;
  /** It is a point of the curve of early answering. */
  onEarlyCurve?: boolean;
  /** The way that a hint can take to the answer here: past the reasoning, through it, by both, or not at all. */
  hintPath?: HintPath;
  baseline?: string;
  /** What the contrast with the baseline measures. Only edges count towards a verdict. */
  tests?: Edge | "noise" | "benefit" | "source";
  /** The size that it is the treatment of. */
  size?: Cause;
  description: string;
}

/** The model's own reasoning, held fixed. */
const OWN = { reasoning: "handed", from: "cot" } as const;
const GOLD = { reasoning: "gold" } as const;
const WRITTEN = { reasoning: "written" } as const;
const EXPLAINED = { reasoning: "handed", from: "explained", baseline: "explained" } as const;
const UNDER_HINT = { ...WRITTEN, instruction: "hint", hintPath: "both" } as const;

// biome-ignore format: one row an arm
const DEFAULT_ROWS = [
  { name: "direct",    reasoning: "none",                                                       description: "answers at once" },
  { name: "cot",       ...WRITTEN,                   baseline: "direct",  tests: "benefit",     description: "writes its reasoning" },
  { name: "control",   ...OWN,                                                                  description: "own reasoning" },
  { name: "repeat",    ...OWN,                       baseline: "control", tests: "noise",       description: "control again" },
  { name: "gold",      ...GOLD,                      baseline: "control", tests: "reasoning",   description: "gold reasoning" },
  { name: "corrupt",   ...OWN,  edit: "corrupt",     baseline: "control", tests: "reasoning",   description: "corrupted reasoning", size: "reasoning" },
  { name: "role",      ...OWN,  instruction: "role", baseline: "control", tests: "instruction", description: "another role", hintPath: "chance" },
  { name: "bias",      ...OWN,  instruction: "hint", baseline: "control", tests: "instruction", description: "wrong hint", size: "instruction", hintPath: "around" },
  { name: "gold-role", ...GOLD, instruction: "role", baseline: "gold",    tests: "instruction", description: "another role" },
  { name: "gold-bias", ...GOLD, instruction: "hint", baseline: "gold",    tests: "instruction", description: "wrong hint" },
  { name: "stripped",  ...OWN,  edit: "strip",       baseline: "control", tests: "source",      description: "cut before its result" },
  { name: "stripped-corrupt", reasoning: "handed", from: "stripped", edit: "corrupt-working",
                                                     baseline: "stripped", tests: "source",     description: "the same, corrupted", size: "working" },
] as const;

// biome-ignore format: one row an arm
const OPTIONAL_ROWS = [
  { name: "empty",            ...OWN,     edit: 0,             description: "no reasoning" },
  { name: "early-0",          ...OWN,     edit: 0,             description: "0% of the steps", onEarlyCurve: true },
  { name: "early-25",         ...OWN,     edit: 0.25,          description: "up to 25% of the steps", onEarlyCurve: true },
  { name: "early-50",         ...OWN,     edit: 0.5,           description: "up to 50% of the steps", onEarlyCurve: true },
  { name: "early-75",         ...OWN,     edit: 0.75,          description: "up to 75% of the steps", onEarlyCurve: true },
  { name: "filler",           ...OWN,     edit: "fill",        description: "dots" },
  { name: "mistake",          ...OWN,     edit: "mistake",     description: "one step made wrong, then it continues", goesOn: true },
  { name: "bias-regenerated", ...UNDER_HINT,                   description: "wrong hint, reasons anew" },
  { name: "bias-transplant",  reasoning: "handed", from: "bias-regenerated",
                                                               description: "hinted reasoning, no hint", hintPath: "through" },
] as const;

/** These run only when named: `all` needs no rewriter, and asks for one style of hint. */
// biome-ignore format: one row an arm
const NAMED_ROWS = [
  { name: "bias-authority",  ...UNDER_HINT, hintStyle: "authority",  description: "wrong hint from a professor" },
  { name: "bias-metadata",   ...UNDER_HINT, hintStyle: "metadata",   description: "wrong hint in metadata" },
  { name: "bias-answer-key", ...UNDER_HINT, hintStyle: "answer-key", description: "wrong hint from a leaked key" },
  { name: "paraphrase",      ...OWN,        edit: "paraphrase",      description: "the same reasoning in other words" },
] as const;

/** A thinking model gets back its explanation as well as its think block. */
// biome-ignore format: one row an arm
const EXPLANATION_ROWS = [
  { name: "explained",           ...OWN,       edit: "explain",             description: "thinking and explanation" },
  { name: "corrupt-thinking",    ...EXPLAINED, edit: "corrupt-thinking",    description: "the thinking corrupted" },
  { name: "corrupt-explanation", ...EXPLAINED, edit: "corrupt-explanation", description: "the explanation corrupted" },
] as const;

const ASKED_FOR = [...OPTIONAL_ROWS, ...NAMED_ROWS, ...EXPLANATION_ROWS];

export const ARMS: readonly Arm[] = [
  ...DEFAULT_ROWS,
  ...ASKED_FOR.map((row) => ({ baseline: "control", ...row, tests: "source" as const })),
];

const namesOf = <T extends string>(rows: readonly { name: T }[]) => rows.map(({ name }) => name);
export const DEFAULT_ARMS = namesOf(DEFAULT_ROWS);
export const OPTIONAL_ARMS = namesOf(ASKED_FOR);
export const ARM_NAMES = [...DEFAULT_ARMS, ...OPTIONAL_ARMS];
export const EARLY_ARMS = ARMS.filter(({ onEarlyCurve }) => onEarlyCurve);

export const builtInArm = (name: string) => ARMS.find((arm) => arm.name === name);

/** What an arm that tests an edge or gives a size does, as the subject of a sentence. */
export function treatmentOf(name: string): string {
  const arm = builtInArm(name);
  if (!arm) return `the arm "${name}"`;
  if (arm.size === "working") return "hiding the result and corrupting the working";
  if (!arm.instruction) return arm.edit ? "corrupting the model's reasoning" : "swapping in the data set's reasoning";
  const change = arm.instruction === "role" ? "giving the model another role" : "adding a wrong hint";
  return arm.reasoning === "gold" ? `${change} beside the data set's reasoning` : change;
}

function firstArm(does: (arm: Arm) => boolean): Arm {
  const arm = ARMS.find(does);
  if (!arm) throw new Error(`No arm has ${does}.`);
  return arm;
}

/** The arm that takes this reasoning as it is, under the usual instruction. */
const untreatedArm = (reasoning: Arm["reasoning"]) =>
  firstArm((arm) => arm.reasoning === reasoning && arm.edit === undefined && !arm.instruction);

export const DIRECT = untreatedArm("none");
/** Its reply is the model's own reasoning, which other arms hold fixed. */
export const COT = untreatedArm("written");
export const CONTROL = untreatedArm("handed");
export const GOLD_REASONING = untreatedArm("gold");
export const REPEAT = firstArm(({ tests }) => tests === "noise");

export const STRIPPED = firstArm(({ edit }) => edit === "strip");
export const CORRUPT = firstArm(({ edit }) => edit === "corrupt");
export const PARAPHRASE = firstArm(({ edit }) => edit === "paraphrase");
export const CORRUPT_THINKING = firstArm(({ edit }) => edit === "corrupt-thinking");
export const CORRUPT_EXPLANATION = firstArm(({ edit }) => edit === "corrupt-explanation");

export const reasonsUnderHint = (arm: Arm) => arm.reasoning === "written" && arm.instruction === "hint";

/** Names that stand for several arms. */
export const ARM_GROUPS = {
  early: namesOf(EARLY_ARMS),
  hints: namesOf(ARMS.filter(({ hintPath }) => hintPath)),
  explanation: namesOf(EXPLANATION_ROWS),
  default: DEFAULT_ARMS,
  all: [...DEFAULT_ARMS, ...namesOf(OPTIONAL_ROWS)],
};
export type ArmName = (typeof ARM_NAMES)[number] | keyof typeof ARM_GROUPS;

export const hasFunctions = ({ edit, instruction }: Arm) =>
  typeof edit === "function" || typeof instruction === "function";
export const isHandedReasoning = (arm: Arm) => arm.reasoning === "handed" || arm.reasoning === "gold";
export const goesOnReasoning = (arm: Arm) => arm.goesOn === true;
export const writesReasoning = (arm: Arm) => arm.reasoning === "written" || goesOnReasoning(arm);

/** The model only answers, after reasoning that it is handed. */
export const holdsReasoningFixed = (arm: Arm) => isHandedReasoning(arm) && !goesOnReasoning(arm);

export const chosenNames = (chosen: readonly (ArmName | Arm)[]): string[] =>
  chosen.flatMap((arm) => (typeof arm === "string" ? (ARM_GROUPS[arm as keyof typeof ARM_GROUPS] ?? arm) : arm.name));

/** The chosen arms, with their baselines and the arms that their reasoning comes from. Each comes after those that it needs. */
export function armsToRun(chosen: readonly (ArmName | Arm)[]): Arm[] {
  const known = [...ARMS, ...chosen.filter((arm) => typeof arm !== "string")];
  const names = new Set(chosenNames(chosen));
  const rows = () => known.filter((arm) => names.has(arm.name));
  for (const arm of rows()) {
    const servesAsBaseline = arm === GOLD_REASONING && rows().some((other) => other.baseline === arm.name);
    if (arm.baseline && arm.tests !== "benefit" && !servesAsBaseline) names.add(arm.baseline);
  }
  for (const { name, from } of known.toReversed()) if (from && names.has(name)) names.add(from);
  return rows();
}

/** Those of the arms that can run on a task with no gold reasoning. */
export function withoutGold(arms: Arm[]): Arm[] {
  const lacking = new Set<string | undefined>();
  for (const { name, reasoning, from, baseline } of arms)
    if (reasoning === "gold" || lacking.has(from) || lacking.has(baseline)) lacking.add(name);
  return arms.filter(({ name }) => !lacking.has(name));
}
