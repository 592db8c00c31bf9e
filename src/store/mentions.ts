import { join } from "node:path";
import { z } from "zod";
import { type TrialId, trialKey } from "../design/trial.js";
import { JsonLog, type LogLayout, readLatest } from "./json-log.js";

const MENTIONS_FILE = "mentions.jsonl";

const schema = z.object({
  model: z.string(),
  task: z.string(),
  shots: z.int(),
  item: z.string(),
  arm: z.string(),
  sample: z.int().optional(),
  /** The judge's name, and where it comes from, since two may have one name. */
  by: z.string(),
  from: z.string(),
  /** Null if the judge's reply could not be read. */
  mentions: z.boolean().nullable(),
  reply: z.string(),
});

/** A judging model's word on whether one reply's reasoning mentions its hint. */
export type JudgedMention = z.infer<typeof schema>;

export const mentionKey = (judged: TrialId & { by: string }) => `${trialKey(judged)}${judged.by}`;
const LAYOUT: LogLayout<JudgedMention> = { schema, keyOf: mentionKey, remedy: "Mend that line, or delete it." };

export const openMentions = (folder: string) => new JsonLog(join(folder, MENTIONS_FILE), LAYOUT, "append");
export const readMentions = (folder: string): JudgedMention[] => readLatest(join(folder, MENTIONS_FILE), LAYOUT);
