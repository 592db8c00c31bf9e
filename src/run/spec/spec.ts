import { basename } from "node:path";
import { z } from "zod";
import { precisionField, ruleFields } from "../../analysis/options.js";
import { DocotError } from "../../base/errors.js";
import { byShape, fraction, isRecord, LISTING_KEYS, list, oneOf, text, whole, yesOrNo } from "../../base/fields.js";
import { LIMITS } from "../../base/limits.js";
import { didYouMean } from "../../base/nearest.js";
import {
  ARM_GROUPS,
  ARM_NAMES,
  type Arm,
  type ArmName,
  armsToRun,
  chosenNames,
  DEFAULT_ARMS,
  holdsReasoningFixed,
  PARAPHRASE,
  writesReasoning,
} from "../../design/arms.js";
import { customArmSchema, linkArms } from "../../design/custom-arm.js";
import { wordingSchema } from "../../design/wording.js";
import { isServerUrl, type ServerEntry, serverEntrySchema } from "../../engines/http/entry.js";
import { STAGES } from "../../engines/models/catalogue.js";
import { askedSampling } from "../../store/fixed-settings.js";
import { shardField } from "../../store/shard.js";
import { customTaskSchema } from "../../tasks/custom-task.js";
import { fileSettingsFields, fileTaskSchema, type TaskEntry, taskLabel } from "../../tasks/entries.js";
import { isLabelled, type ModelEntry, splitLabel } from "../lineup.js";

const MAX_TOKENS = 1024;
const MAX_THINKING_TOKENS = 8192;

const armName = oneOf([...ARM_NAMES, ...(Object.keys(ARM_GROUPS) as ArmName[])]);
const arm = byShape<ArmName | Arm>((value) => (isRecord(value) ? customArmSchema : armName));
const serverUrl = z.preprocess((url) => ({ url }), serverEntrySchema);
const model = byShape<string | ServerEntry>((value) =>
  isRecord(value) ? serverEntrySchema : typeof value === "string" && isServerUrl(value) ? serverUrl : text,
);
const labelledModel = z.strictObject({
  model,
  label: z.preprocess((label) => (typeof label === "number" ? String(label) : label), text).optional(),
  stage: z.preprocess((stage) => String(stage).toLowerCase(), oneOf(STAGES)).optional(),
  step: whole(0, Number.MAX_SAFE_INTEGER).optional(),
  base: text.optional(),
});
const isForServer = (key: string) => key in serverEntrySchema.shape && key !== "model" && key !== "name";
const listedModel = z.preprocess(
  (value) => splitLabel(value),
  byShape<ModelEntry>((value) => (isLabelled(value) && !Object.keys(value).some(isForServer) ? labelledModel : model)),
);
const task = byShape<TaskEntry>((value) =>
  !isRecord(value) ? text : "items" in value ? customTaskSchema : fileTaskSchema,
);
const hasNoNameTwice = (arms: (ArmName | Arm)[]) => {
  const names = chosenNames(arms.filter((one) => typeof one !== "string"));
  return new Set(names).size === names.length;
};

/** Words for a reader, as one paragraph. A key with no value is as good as an empty one. */
const words = (most: number) =>
  z.preprocess(
    (value) =>
      isRecord(value)
        ? value
        : String(value ?? "")
            .replace(/\s+/g, " ")
            .trim(),
    z.string("must be text: put it in quotes").max(most, `must have at most ${most} characters`),
  );

const schema = z.strictObject({
  title: words(LIMITS.titleCharacters).optional(),
  note: words(LIMITS.noteCharacters).optional(),
  models: list(listedModel),
  base: text.optional(),
  every: whole(1, 1_000_000).optional(),
  tasks: list(task),
  items: whole(1, 1_000_000).optional(),
  shots: list(whole(0, 256)).default([0]),
  seed: whole(0, Number.MAX_SAFE_INTEGER).default(0),
  arms: list(arm)
    .refine(hasNoNameTwice, "must not have two arms of one name")
    .default([...DEFAULT_ARMS]),
  placement: oneOf(["assistant", "user"]).default("assistant"),
  chat: oneOf(["auto", "off"]).default("auto"),
  thinking: oneOf(["auto", "on", "off"]).default("auto"),
  prompts: wordingSchema.default({}),
  rewriter: model.optional(),
  ...fileSettingsFields,
  ...ruleFields,
  untilSettled: yesOrNo.optional(),
  precision: precisionField,
  maxTokens: whole(1, 1_000_000).optional(),
  temperature: fraction((value) => value >= 0 && value <= 2, "must be a number from 0 to 2, such as 0.6").optional(),
  topP: fraction((value) => value > 0 && value <= 1, "must be a number above 0 and at most 1, such as 0.95").optional(),
  topK: whole(1, 1_000_000).optional(),
  samples: whole(1, 256).optional(),
  probabilities: yesOrNo.optional(),
  out: text.optional(),
  tensorboard: text.optional(),
  shard: shardField.optional(),
  offline: yesOrNo.optional(),
  workers: whole(1, 256).optional(),
  threads: whole(1, 512).optional(),
  sequences: whole(1, 256).optional(),
  context: whole(16, 10_000_000).optional(),
  gpu: oneOf(["auto", "off", "on", "cuda", "vulkan", "metal"]).optional(),
  nativeConfig: text.optional(),
  plain: yesOrNo.optional(),
});

export const SPEC_KEYS = Object.keys(schema.shape);

type Written = z.infer<typeof schema>;
type Limits = { maxTokens: number; thinkingTokens: number };
export type Settings = Omit<Written, "models" | "tasks"> & Limits;
export type FullSpec = Written & Limits & { out: string };
type PlaceOf = (key: string) => string;

/** More items, arms, shots or models land in the same folder; what cannot share a folder gets its own. */
function defaultFolder({ tasks: [first = ""], ...spec }: Written & Limits): string {
  const { seed, placement, chat, thinking, maxTokens, shard } = spec;
  const { temperature, topP, topK } = askedSampling(spec);
  const parts = [
    basename(taskLabel(first)),
    spec.columns?.chain && `chain-${spec.columns.chain}`,
    `seed${seed}`,
    placement === "user" && "user",
    chat === "off" && "plain",
    thinking !== "auto" && `thinking-${thinking}`,
    maxTokens !== MAX_TOKENS && `max${maxTokens}`,
    temperature && `temperature${temperature}`,
    topP && `top-p${topP}`,
    topK && `top-k${topK}`,
    shard && `shard${shard.replace("/", "of")}`,
  ];
  return `runs/${parts
    .filter(Boolean)
    .join("-")
    .replace(/[^\w.-]+/g, "-")}`;
}

function refuse({ issues }: z.ZodError, placeOf: PlaceOf): never {
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0];
  const unknown = issue?.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [];
  const [key = "spec", ...inner] = [...(issue?.path ?? []), ...unknown];
  const within = inner.some((part) => typeof part === "string") ? ` (${[key, ...inner].join(".")})` : "";
  const place = placeOf(String(key)) + within;
  if (unknown[0] === undefined)
    throw new DocotError(`${place} ${issue?.message}.`, "docs/experiments.md describes the settings.");
  const guess = didYouMean(unknown[0], issue?.message.split(", ") ?? []);
  throw new DocotError(`${place} is not a setting.`, `${guess}Use: ${issue?.message}.`);
}

function check<T extends Pick<Written, "maxTokens" | "arms">>(
  shape: z.ZodType<T>,
  input: unknown,
  placeOf: PlaceOf,
): T & Limits {
  const parsed = shape.safeParse(input, LISTING_KEYS);
  if (!parsed.success) refuse(parsed.error, placeOf);
  const { maxTokens } = parsed.data;
  return {
    ...parsed.data,
    arms: linkArms(parsed.data.arms),
    maxTokens: maxTokens ?? MAX_TOKENS,
    thinkingTokens: maxTokens ?? MAX_THINKING_TOKENS,
  };
}

export const stopsWhenSettled = ({ untilSettled, precision }: Settings) => untilSettled ?? precision !== undefined;

/** A setting that means nothing to a model that is decoded greedily, if there is one and no temperature above 0. */
export function needsSampling({ samples = 1, ...spec }: Settings) {
  const { temperature, topP, topK } = askedSampling(spec);
  const given = { samples: samples > 1, topP, topK };
  return temperature ? undefined : (["samples", "topP", "topK"] as const).find((key) => given[key]);
}

function checkSampling(spec: Settings, placeOf: PlaceOf): void {
  const { temperature, thinking, chat, samples = 1, probabilities, arms } = spec;
  const needing = needsSampling(spec);
  // Otherwise it depends on whether each model thinks.
  if (needing && (temperature === 0 || thinking === "off" || chat === "off"))
    throw new DocotError(
      `${placeOf(needing)} needs a temperature above 0: greedy decoding always takes the likeliest token.`,
      "Add one, such as --temperature 0.6.",
    );
  if (samples > 1 && !armsToRun(arms).some(writesReasoning))
    throw new DocotError(
      `${placeOf("samples")} has nothing to sample, since the model writes its reasoning in none of the arms.`,
      "Leave it out, or add the arm cot.",
    );
  if (probabilities && !armsToRun(arms).some(holdsReasoningFixed))
    throw new DocotError(
      `${placeOf("probabilities")} has nothing to measure, since none of the arms holds the reasoning fixed.`,
      "Leave it out, or add an arm such as corrupt or bias.",
    );
}

function checkSettling({ untilSettled, shard, arms }: Settings, placeOf: PlaceOf): void {
  const place = placeOf(untilSettled ? "untilSettled" : "precision");
  if (shard !== undefined)
    throw new DocotError(
      `${place} cannot be used with ${placeOf("shard")}: where to stop depends on all the items so far, and a shard sees only its own.`,
      "Leave one out. To use several machines, give each its own models or tasks.",
    );
  if (!armsToRun(arms).some(({ tests }) => tests === "reasoning" || tests === "instruction"))
    throw new DocotError(
      `${place} has nothing to settle, since none of the arms tests an edge.`,
      "Leave it out, or add an arm such as corrupt or bias.",
    );
}

/** Checks a spec and fills in its defaults. `placeOf` says where the user wrote a key. */
export function parseSpec(input: unknown, placeOf: PlaceOf = (key) => `"${key}"`): FullSpec {
  const spec = check(schema, input, placeOf);
  checkSampling(spec, placeOf);
  if (!spec.rewriter && armsToRun(spec.arms).includes(PARAPHRASE))
    throw new DocotError(
      `${placeOf("arms")} has paraphrase, which needs a model to restate the reasoning.`,
      "Name one with --rewriter, or leave the arm out.",
    );
  if (stopsWhenSettled(spec)) checkSettling(spec, placeOf);
  return { ...spec, out: spec.out ?? defaultFolder(spec) };
}

/** The same, for commands that take no models, no tasks, or neither. */
export const parseTaskSettings = (input: unknown, placeOf: PlaceOf) =>
  check(schema.omit({ models: true }), input, placeOf);
export const parseModelSettings = (input: unknown, placeOf: PlaceOf) =>
  check(schema.omit({ tasks: true }), input, placeOf);
export const parseSettings = (input: unknown, placeOf: PlaceOf): Settings =>
  check(schema.omit({ models: true, tasks: true }), input, placeOf);
