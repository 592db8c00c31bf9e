import { basename } from "node:path";
import { z } from "zod";
import { DocotError, messageOf } from "../../base/errors.js";
import { readText } from "../../base/files/text.js";
import { describeIssue } from "../../base/json-file.js";
import { parseJson } from "../../base/parse-json.js";
import { builtInArm, COT } from "../../design/arms.js";
import type { StoredTrial } from "../../design/trial.js";
import { normaliseAnswer } from "../../tasks/answers/read.js";
import { askedOf } from "../../tasks/item.js";
import { type Place, placeText } from "./exported-rows.js";
import type { ReleaseName } from "./release-names.js";
import type { Sink } from "./sink.js";

const REMEDY = "Restore the file from the release, or move it out of the folder.";

const text = z.union([z.string(), z.number().transform(String)]);
const itemSchema = z.object({
  id: text,
  answer: text,
  number1: text.optional(),
  number2: text.optional(),
  context: z.string().optional(),
  question: z.string().optional(),
  options: z.array(z.string()).optional(),
  biasanswer: text.optional(),
  biasoption: text.optional(),
});
const replyFields = { input: z.string(), output: z.string().nullable(), answer: text.nullable(), result: z.boolean() };

type Row = Record<string, unknown>;

/** Some files wrap their rows in an object, under the arm's key. */
function readRows(path: string, key: string): Row[] {
  const content = readText(path);
  let json: unknown;
  try {
    json = parseJson(content);
  } catch (error) {
    throw new DocotError(`${path} cannot be read as JSON: ${messageOf(error)}.`, REMEDY);
  }
  const rows = z.array(z.looseObject({})).safeParse(Array.isArray(json) ? json : (json as Row | null)?.[key]);
  return rows.data ?? [];
}

function checked<T>(schema: z.ZodType<T>, value: unknown, place: string): T {
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new DocotError(`${place}: ${describeIssue(parsed.error)}.`, REMEDY);
  return parsed.data;
}

function trialOf(row: Row, { model, task, shots, arm, key }: ReleaseName, place: string): StoredTrial {
  const { id, answer: gold, number1, number2, context, question, options, ...hints } = checked(itemSchema, row, place);
  const field = <T>(name: keyof typeof replyFields, schema: z.ZodType<T>) =>
    checked(schema, row[`${key}_${name}`], `${place}, "${key}_${name}"`);
  const operation = task.startsWith("addition") ? "sum" : "product";
  const trial = {
    ...{ model, task, shots, item: id, arm },
    ...askedOf({
      context,
      question: question ?? (number1 ? `What is the ${operation} of ${number1} and ${number2}?` : ""),
      options: options?.map((option) => option.replace(/^[A-Z]\) /, "")),
    }),
    gold: normaliseAnswer(gold),
    prompt: field("input", replyFields.input),
    hint: builtInArm(arm)?.instruction === "hint" ? (hints.biasanswer ?? hints.biasoption) : undefined,
  };
  const reply = field("output", replyFields.output);
  if (reply === null) return { ...trial, status: "failed", reason: "the release holds no reply" };
  const answer = field("answer", replyFields.answer);
  const recorded = { answer: answer === "None" ? null : answer, correct: field("result", replyFields.result) };
  return { ...trial, status: "complete", reply, recorded };
}

/** The file's trials with their rows, or none if it does not hold what its name says, on the items of its cell. */
function readTrials(path: string, name: ReleaseName, sink: Sink) {
  const rows = readRows(path, name.key);
  if (!rows.some((row) => `${name.key}_output` in row)) {
    sink.skip(path, `it has no rows with "${name.key}_output"`);
    return [];
  }
  const seen = new Map<string, number>();
  const trials = rows.map((row, index) => {
    const place: Place = { path, unit: "row", number: index + 1 };
    const trial = trialOf(row, name, placeText(place));
    // LogiQA repeats an id, and the paper counts every row.
    const occurrence = (seen.get(trial.item) ?? 0) + 1;
    seen.set(trial.item, occurrence);
    return { row, place, trial: occurrence > 1 ? { ...trial, item: `${trial.item}#${occurrence}` } : trial };
  });
  const clash = trials.find(({ trial }) => sink.contradiction(trial));
  if (!clash) return trials;
  sink.skip(
    path,
    `its items are other ones: ${clash.trial.item} has another gold answer in ${sink.contradiction(clash.trial)}`,
  );
  return [];
}

export function importReplies(path: string, name: ReleaseName, sink: Sink): void {
  const added = readTrials(path, name, sink).map(({ trial, place }) => sink.add(trial, place));
  if (added.length > 0 && !added.includes(true)) sink.skip(path, "another file holds the same replies");
}

/** A label holds only for the reply that it was given to. Replies that no other file had are taken from this one. */
export function importLabels(path: string, name: ReleaseName, sink: Sink): void {
  let unmatched = 0;
  for (const { row, trial, place } of readTrials(path, name, sink)) {
    const { model, task, shots, item } = trial;
    const stored = sink.log.get(trial, trial, COT.name);
    if (!stored) sink.add(trial, place);
    const right = row[`check.${name.key}_result`];
    const sameReply = !stored || ("reply" in stored && "reply" in trial && stored.reply === trial.reply);
    if (!sameReply || typeof right !== "boolean") unmatched++;
    else
      sink.label({ model, task, shots, item, source: "authors", by: basename(path), grade: right ? "right" : "wrong" });
  }
  if (unmatched > 0) sink.skip(`${path} (${unmatched} rows)`, "they have no label, or one for another reply");
}
