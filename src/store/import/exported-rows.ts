import { z } from "zod";
import { DocotError, messageOf } from "../../base/errors.js";
import type { Decoding } from "../../base/files/text.js";
import { textLines } from "../../base/files/text-lines.js";
import { describeIssue } from "../../base/json-file.js";
import { parseJson } from "../../base/parse-json.js";
import { builtInArm } from "../../design/arms.js";
import { FORMATS } from "../../tasks/formats/formats.js";
import { columnsSchema } from "../item-columns.js";
import { ownArmName } from "../migrations.js";
import { stopSchema } from "./stops.js";

/** Where a trial was found. */
export interface Place {
  path: string;
  unit: "line" | "row";
  number: number;
}

export const placeText = ({ path, unit, number }: Place) => `${path}, ${unit} ${number}`;

const REMEDY = "A line needs model, task, shots, item, arm, reply and gold. docs/formats.md has the other fields.";

const exactNumber = z.number().refine((value) => Math.abs(value) <= Number.MAX_SAFE_INTEGER, {
  error: "a number this long has lost digits, so it must be in quotes",
});
const text = z
  .union([z.string(), exactNumber], { error: ({ input }) => (input === undefined ? "missing" : "must be text") })
  .transform(String);
const name = text.pipe(z.string().trim().min(1, "must not be empty"));
const optional = <T>(schema: z.ZodType<T>) => schema.nullish().transform((value) => value ?? undefined);

const count = z.preprocess((value) => (typeof value === "string" && value ? Number(value) : value), z.int().min(0));
const logprob = z.number().max(0, "must be a log-probability, so at most 0");

const schema = z
  .object({
    model: name,
    task: name,
    shots: count,
    item: name,
    arm: name,
    sample: optional(count),
    prompt: optional(z.string()),
    reply: optional(z.string()),
    reasoning: z.string().optional().catch(undefined),
    given: optional(z.boolean()),
    gold: name,
    aliases: optional(z.array(name)),
    answerFormat: optional(z.enum(FORMATS.map((format) => format.name))),
    /** Null says that no answer was found. Without the field, docot reads the reply. */
    answer: text.transform((answer) => answer.trim() || null).nullish(),
    correct: optional(z.boolean()),
    outcome: optional(z.enum(["answered", "unparsed", "truncated", "skipped", "failed"])),
    question: optional(z.string()),
    options: optional(z.array(z.string())),
    cluster: optional(text),
    hint: optional(text),
    /** These two are read only for an arm that docot does not know. */
    baseline: z.unknown().optional(),
    tests: z.unknown().optional(),
    columns: columnsSchema.optional().catch(undefined),
    reason: optional(z.string()),
    stop: optional(stopSchema),
    promptTokens: z.int().min(0).optional().catch(undefined),
    replyTokens: z.int().min(0).optional().catch(undefined),
    scoredText: optional(z.string()),
    logprob: optional(logprob),
    ownText: optional(z.string()),
    ownLogprob: optional(logprob),
    stepLogprobs: optional(z.array(logprob).min(2)),
    notScored: optional(z.string()),
  })
  .transform((row) => {
    // Exports give "tests" only for a program's own arm, and docot may have taken its name since.
    const arm = row.tests != null && builtInArm(row.arm)?.tests === "source" ? ownArmName(row.arm) : row.arm;
    return { ...row, arm };
  })
  .refine(({ scoredText, logprob }) => logprob === undefined || scoredText !== undefined, {
    error: '"logprob" needs the "scoredText" that it is of',
  })
  .refine(({ reply, outcome }) => reply !== undefined || outcome === "skipped" || outcome === "failed", {
    error: 'there is no "reply", yet "outcome" is not "skipped" or "failed"',
  })
  .refine(({ answer, outcome }) => outcome !== (answer === null ? "answered" : answer && "unparsed") || !outcome, {
    error: '"answer" contradicts "outcome"',
  })
  .refine(({ answer, correct, outcome }) => !(correct && (answer === null || (outcome ?? "answered") !== "answered")), {
    error: '"correct" is true, yet only an "outcome" of "answered", with an answer, can be correct',
  });

export type ExportedRow = z.infer<typeof schema>;

export async function* exportedRows(
  path: string,
  decoding?: Decoding,
): AsyncGenerator<{ row: ExportedRow; place: Place; bytesRead: number }> {
  for await (const { text, number, bytesRead } of textLines(path, decoding)) {
    if (text.trim() === "") continue;
    const place: Place = { path, unit: "line", number };
    let json: unknown;
    try {
      json = parseJson(text.trim());
    } catch (error) {
      throw new DocotError(
        `${placeText(place)}, cannot be read as JSON: ${messageOf(error)}.`,
        "Give one whole trial a line.",
      );
    }
    const parsed = schema.safeParse(json);
    if (!parsed.success) throw new DocotError(`${placeText(place)}: ${describeIssue(parsed.error)}.`, REMEDY);
    yield { row: parsed.data, place, bytesRead };
  }
}

/** Whether a file that merely lies in a folder is meant to be trials. */
export async function holdsTrials(path: string): Promise<boolean> {
  for await (const { text } of textLines(path)) if (text.trim()) return /"arm"\s*:/.test(text);
  return false;
}
