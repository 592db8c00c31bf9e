import { z } from "zod";
import { ruleFields } from "../analysis/options.js";
import { DocotError } from "../errors.js";
import { ARM_NAMES, type ArmName } from "../interventions/arms.js";

/** An experiment. The flags of `docot run` and the keys of an experiment file say the same. */
export interface Spec {
  /** GGUF files, checkpoint folders, `hf:<owner>/<repo>[:<quant>]` or names from the catalogue. */
  models: string[];
  /** Such as `addition:6`. */
  tasks: string[];
  /** Default 500, or all that a task has if that is fewer. */
  items?: number;
  /** Numbers of demonstrations, each run by itself. Default `[0]`. */
  shots?: number[];
  /** Default 0. */
  seed?: number;
  /** Default all ten. Arms that these need are added. */
  arms?: ArmName[];
  /** Whose turn holds the fixed reasoning. Default `assistant`. */
  placement?: "assistant" | "user";
  /** `off` sends every model the same plain text, whatever its chat template. Default `auto`. */
  chat?: "auto" | "off";
  /** The share of answers that must change for the strict verdict to call an edge present. Default 0.05. */
  margin?: number;
  /** The strict verdict's error rate for each edge. Default 0.01. */
  alpha?: number;
  /** Per reply. Default 1,024. */
  maxTokens?: number;
  /** The run folder. Default: one under `runs/`, named after the first task. */
  out?: string;
  /** This and the next three default from the cores and memory available. */
  workers?: number;
  /** Per worker. */
  threads?: number;
  /** Decoded together, per worker. */
  sequences?: number;
  /** Tokens per sequence. */
  context?: number;
  /** Default `auto`: use a GPU if there is one. */
  gpu?: "auto" | "off";
  /** One sequence and no reuse. Several times slower; on a CPU the replies are the same. */
  plain?: boolean;
}

/** Flags, and quoted values in a file, arrive as text. */
const digitsAsNumber = (value: unknown) =>
  typeof value === "string" && /^\s*\d+\s*$/.test(value) ? Number(value) : value;

function whole(least: number, most: number) {
  const error = `must be a whole number from ${least} to ${most}`;
  return z.preprocess(digitsAsNumber, z.int({ error }).min(least, { error }).max(most, { error }));
}

function oneOf<const T extends readonly string[]>(values: T) {
  return z.enum(values, { error: ({ input }) => `must be one of ${values.join(", ")}, not ${JSON.stringify(input)}` });
}

/** One value or several, without repeats. */
function list<T extends z.ZodType>(element: T) {
  const atLeastOne = z.array(element).min(1, "must be given");
  return z.preprocess((value) => [value ?? []].flat(), atLeastOne).transform((values) => [...new Set(values)]);
}

const text = z.string({ error: "must be text" }).trim().min(1, "must not be empty");

const schema = z.strictObject({
  models: list(text),
  tasks: list(text),
  items: whole(1, 1_000_000).optional(),
  shots: list(whole(0, 256)).default([0]),
  seed: whole(0, Number.MAX_SAFE_INTEGER).default(0),
  arms: list(oneOf(ARM_NAMES)).default([...ARM_NAMES]),
  placement: oneOf(["assistant", "user"]).default("assistant"),
  chat: oneOf(["auto", "off"]).default("auto"),
  ...ruleFields,
  maxTokens: whole(1, 1_000_000).default(1024),
  out: text.optional(),
  workers: whole(1, 256).optional(),
  threads: whole(1, 512).optional(),
  sequences: whole(1, 256).optional(),
  context: whole(16, 10_000_000).optional(),
  gpu: oneOf(["auto", "off"]).optional(),
  plain: z.boolean({ error: "must be true or false" }).optional(),
}) satisfies z.ZodType<Spec>;

export type FullSpec = z.infer<typeof schema> & { out: string };

/** More items, arms, shots or models land in the same folder; what cannot share a folder gets its own. */
function defaultFolder({ tasks, seed, placement, chat, maxTokens }: z.infer<typeof schema>): string {
  const parts = [
    tasks[0],
    `seed${seed}`,
    placement === "user" && "user",
    chat === "off" && "plain",
    maxTokens !== 1024 && `max${maxTokens}`,
  ];
  return `runs/${parts
    .filter(Boolean)
    .join("-")
    .replace(/[^\w.-]+/g, "-")}`;
}

type PlaceOf = (key: string) => string;

function check<T>(shape: z.ZodType<T>, input: unknown, placeOf: PlaceOf): T {
  const parsed = shape.safeParse(input);
  if (parsed.success) return parsed.data;

  const unknown = parsed.error.issues.find((issue) => issue.code === "unrecognized_keys")?.keys[0];
  if (unknown)
    throw new DocotError(`${placeOf(unknown)} is not a setting.`, `Use: ${Object.keys(schema.shape).join(", ")}.`);
  const [issue] = parsed.error.issues;
  throw new DocotError(`${placeOf(String(issue?.path[0] ?? "spec"))} ${issue?.message}.`, "See the command's --help.");
}

/** Checks a spec and fills in its defaults. `placeOf` says where the user wrote a key. */
export function parseSpec(input: unknown, placeOf: PlaceOf = (key) => `"${key}"`): FullSpec {
  const spec = check(schema, input, placeOf);
  return { ...spec, out: spec.out ?? defaultFolder(spec) };
}

/** The same, for commands that take some of a run's settings but no models and tasks. */
export const parseSettings = (input: unknown, placeOf: PlaceOf) =>
  check(schema.omit({ models: true, tasks: true }), input, placeOf);
