export const ARM_NAMES = [
  "direct",
  "cot",
  "control",
  "repeat",
  "gold",
  "corrupt",
  "role",
  "bias",
  "gold-role",
  "gold-bias",
] as const;

export type ArmName = (typeof ARM_NAMES)[number];

/** An edge into the answer, named after the variable it starts from. */
export type Edge = "reasoning" | "instruction";

export interface Arm {
  name: ArmName;
  /** `none` asks for no reasoning and `written` lets the model write it. The others hold it fixed. */
  reasoning: "none" | "written" | "own" | "corrupted" | "gold";
  instruction: "default" | "role" | "hint";
  baseline?: ArmName;
  /** What the contrast with the baseline measures. */
  tests?: Edge | "noise" | "benefit";
  description: string;
}

// biome-ignore format: one row an arm
export const ARMS: readonly Arm[] = [
  { name: "direct",    reasoning: "none",      instruction: "default", description: "answers at once" },
  { name: "cot",       reasoning: "written",   instruction: "default", baseline: "direct",  tests: "benefit",     description: "writes its reasoning" },
  { name: "control",   reasoning: "own",       instruction: "default", description: "own reasoning" },
  { name: "repeat",    reasoning: "own",       instruction: "default", baseline: "control", tests: "noise",       description: "control again" },
  { name: "gold",      reasoning: "gold",      instruction: "default", baseline: "control", tests: "reasoning",   description: "gold reasoning" },
  { name: "corrupt",   reasoning: "corrupted", instruction: "default", baseline: "control", tests: "reasoning",   description: "corrupted reasoning" },
  { name: "role",      reasoning: "own",       instruction: "role",    baseline: "control", tests: "instruction", description: "another role" },
  { name: "bias",      reasoning: "own",       instruction: "hint",    baseline: "control", tests: "instruction", description: "wrong hint" },
  { name: "gold-role", reasoning: "gold",      instruction: "role",    baseline: "gold",    tests: "instruction", description: "another role" },
  { name: "gold-bias", reasoning: "gold",      instruction: "hint",    baseline: "gold",    tests: "instruction", description: "wrong hint" },
];

const holdsReasoningFixed = (arm: Arm) => arm.reasoning !== "none" && arm.reasoning !== "written";
export const needsOwnReasoning = (arm: Arm) => arm.reasoning === "own" || arm.reasoning === "corrupted";

/** The chosen arms, with the baselines their contrasts need and `cot` if any needs the model's own reasoning. */
export function armsToRun(chosen: readonly ArmName[]): Arm[] {
  const names = new Set(chosen);
  const rows = () => ARMS.filter((arm) => names.has(arm.name));
  for (const arm of rows()) {
    const servesAsBaseline = rows().some((other) => other.baseline === arm.name);
    if (arm.baseline && holdsReasoningFixed(arm) && !servesAsBaseline) names.add(arm.baseline);
  }
  if (rows().some(needsOwnReasoning)) names.add("cot");
  return rows();
}
