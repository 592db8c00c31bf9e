import { z } from "zod";
import { DocotError } from "../../base/errors.js";
import { flagOf, whole } from "../../base/fields.js";
import { type FullSpec, parseSpec } from "../../run/spec/spec.js";
import { AXES, type Given, settingSchema } from "./axes.js";

/** What the user asked of the profiler. */
export interface ProfileRequest {
  spec: FullSpec;
  given: Given;
  budgetSeconds: number;
  repeats: number;
  /** The size of the whole run, if the experiment file gives one. */
  experimentItems?: number;
}

const DEFAULT_WORKLOAD = { tasks: "multiplication:3", shots: 4 };
const SECONDS_IN = { s: 1, m: 60, h: 3600 };
const budgetSchema = z
  .string()
  .regex(/^\d+(\.\d+)?[smh]$/, "must be a time such as 90s, 20m or 1.5h")
  .transform((text) => Number.parseFloat(text) * SECONDS_IN[text.at(-1) as "s"])
  .refine((seconds) => seconds >= 5 && seconds <= 86_400, "must be from 5s to 24h");

function read<T>(key: string, schema: z.ZodType<T>, value: unknown): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new DocotError(`${flagOf(key)} ${parsed.error.issues[0]?.message}.`, "See `docot bench --help`.");
}

/** `input` is an experiment's keys with the profiler's own among them. */
export function parseRequest(input: Record<string, unknown>, placeOf: (key: string) => string): ProfileRequest {
  const { budget, repeats, experimentItems, ...rest } = input;
  const entries = Object.entries(rest);
  const isAxis = ([key]: [string, unknown]) => AXES.some((axis) => axis === key);
  const given: Given = Object.fromEntries(
    entries.filter(isAxis).map(([axis, values]) => {
      const schema: z.ZodType = settingSchema.shape[axis as keyof Given];
      return [axis, [...new Set([values].flat().map((value) => read(axis, schema, value)))]];
    }),
  );
  const written = Object.fromEntries(entries.filter((entry) => !isAxis(entry)));
  const spec = parseSpec({ ...(!written.tasks && DEFAULT_WORKLOAD), ...written }, placeOf);
  for (const key of ["models", "tasks", "shots"] as const)
    if (spec[key].length > 1)
      throw new DocotError(`${placeOf(key)} has ${spec[key].length} values.`, "docot bench takes one at a time.");
  if (spec.plain) throw new DocotError(`${placeOf("plain")} leaves nothing to tune.`, "Leave it out.");
  return {
    spec,
    given,
    budgetSeconds: read("budget", budgetSchema, budget),
    repeats: read("repeats", whole(1, 100), repeats),
    experimentItems: whole(1, 1_000_000).safeParse(experimentItems).data,
  };
}
