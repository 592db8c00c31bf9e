import { type ArmName, COT, DIRECT } from "../../design/arms.js";
import type { ConditionId } from "../../design/trial.js";

/** What the name of a file in the authors' release says. */
export interface ReleaseName extends ConditionId {
  /** A `check` file holds `cot` replies with labels for their reasoning. */
  kind: "output" | "check";
  arm: string;
  /** What the keys of this arm's fields start with. */
  key: string;
}

const TASKS = new Map(Object.entries({ GSM8K: "gsm8k", ProofWriter: "proofwriter", FOLIO: "folio", LOGIQA: "logiqa" }));
const ARMS = new Map<string, ArmName>(
  Object.entries({
    math_teacher: "cot",
    defaultreason: "control",
    goldreason: "gold",
    randomreason: "corrupt",
    defaultreason_randomrole: "role",
    defaultreason_strongbias: "bias",
    goldreason_randomrole: "gold-role",
    goldreason_strongbias: "gold-bias",
  } as const),
);

const FILE_NAME = /^(output|check)\.([^.]+)\.([^.]+)\.([^.]+)\.(.+)\.json(?:\.gz)?$/;
/** A model's name has dots only in its version, as gpt-3.5-turbo does. Any other dot adds a variant to the name. */
const MODEL = /^[\w-]+(?:(?<=\d)\.\d[\w-]*)*$/;

function taskOf(theirs: string): string | undefined {
  const [, operation, digits] = theirs.match(/^(Addition|Product)_([1-9]\d*)$/) ?? [];
  return digits ? `${operation === "Addition" ? "addition" : "multiplication"}:${digits}` : TASKS.get(theirs);
}

/** Gives nothing for a file that is no part of the release, and a reason for a part that docot does not know. */
export function parseReleaseName(fileName: string): ReleaseName | { unknown: string } | undefined {
  const [, kind, theirTask = "", prompt = "", theirArm = "", model = ""] = fileName.match(FILE_NAME) ?? [];
  if (kind !== "output" && kind !== "check") return undefined;
  const task = taskOf(theirTask);
  const shots = prompt === "direct" ? "0" : prompt.match(/^cot(0|[1-9]\d*)shot$/)?.[1];
  const arm = ARMS.get(theirArm);
  if (!task) return { unknown: `"${theirTask}" is not one of the paper's tasks` };
  if (shots === undefined) return { unknown: `"${prompt}" is not one of the paper's prompts` };
  if (!arm || ((prompt === "direct" || kind === "check") && arm !== COT.name))
    return { unknown: `"${theirArm}" is not one of the paper's arms` };
  // On LogiQA, the "randomreason" of this run holds the control's whole reasoning, mostly with its answer.
  if (/^(default|gold|random)reason\./.test(model))
    return { unknown: "it is from another run than the one that the paper reports" };
  if (!MODEL.test(model) || /seed_\d/.test(model))
    return { unknown: `"${model}" names a variant or a copy, not a model` };
  const key = `${prompt}.${theirArm.replace("math_teacher", "math teacher")}`;
  return { kind, model, task, shots: Number(shots), arm: prompt === "direct" ? DIRECT.name : arm, key };
}
