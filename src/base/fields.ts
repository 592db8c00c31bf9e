import { z } from "zod";
import { nearest } from "./nearest.js";

/** Flags, and quoted values in a file, arrive as text. */
const digitsAsNumber = (value: unknown) =>
  typeof value === "string" && /^\s*\d+\s*$/.test(value) ? Number(value) : value;

export function whole(least: number, most: number) {
  const error = `must be a whole number from ${least} to ${most}`;
  return z.preprocess(digitsAsNumber, z.int({ error }).min(least, { error }).max(most, { error }));
}

export function fraction(holds: (value: number) => boolean, error: string) {
  const asNumber = (value: unknown) => (typeof value === "string" && value.trim() ? Number(value) : value);
  return z.preprocess(asNumber, z.number({ error }).refine(holds, { error }));
}

export function oneOf<const T extends readonly string[]>(values: T) {
  return z.enum(values, {
    error: ({ input }) => {
      const near = typeof input === "string" ? nearest(input, values) : undefined;
      const given = String(JSON.stringify(input)).slice(0, 100);
      return `must be one of ${values.join(", ")}, not ${given}${near ? ` (did you mean "${near}"?)` : ""}`;
    },
  });
}

/** For `safeParse`: the message for an unknown key lists those that are known at its depth. */
export const LISTING_KEYS = {
  error: (issue: z.core.$ZodRawIssue) =>
    issue.code === "unrecognized_keys" ? Object.keys((issue.inst as z.ZodObject).shape).join(", ") : undefined,
};

/** One value or several, without repeats. */
export function list<T extends z.ZodType>(element: T) {
  const atLeastOne = z.array(element).min(1, "must be given");
  return z.preprocess((value) => [value ?? []].flat(), atLeastOne).transform((values) => [...new Set(values)]);
}

export const text = z
  .string({ error: ({ input }) => (input == null ? "must be given" : "must be text") })
  .trim()
  .min(1, "must not be empty");
export const yesOrNo = z.boolean({ error: "must be true or false" });

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;

/** Unlike a union, it reports the fault in the shape that the value was meant to have. */
export function byShape<T>(choose: (value: unknown) => z.ZodType<T>) {
  return z.unknown().transform((value, context): T => {
    const parsed = choose(value).safeParse(value, LISTING_KEYS);
    for (const issue of parsed.error?.issues ?? []) context.addIssue({ ...issue });
    return parsed.data as T;
  });
}

/** A flag that may repeat is singular, where its key is a plural. */
export const flagOf = (key: string) =>
  `--${key.replace(/^(model|task|column)s$/, "$1").replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
