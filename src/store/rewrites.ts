import { join } from "node:path";
import { z } from "zod";
import { JsonLog, type LogLayout, readLatest } from "./json-log.js";

const REWRITES_FILE = "rewrites.jsonl";

const schema = z.object({ sentence: z.string(), negation: z.string() });
type Rewrite = z.infer<typeof schema>;
export type Rewrites = JsonLog<Rewrite>;

export const rewriteKey = ({ sentence }: Rewrite) => sentence;
const LAYOUT: LogLayout<Rewrite> = { schema, keyOf: rewriteKey, remedy: "Restore the file from a copy." };

/** A rewriting model's negations are kept with the run, so that resuming gives the same corrupted reasoning. */
export const openRewrites = (folder: string): Rewrites => new JsonLog(join(folder, REWRITES_FILE), LAYOUT, "append");
export const readRewrites = (folder: string) => readLatest(join(folder, REWRITES_FILE), LAYOUT);
