import { join } from "node:path";
import { z } from "zod";
import { paraphraseJob } from "../design/rewriter.js";
import { JsonLog, type LogLayout, readLatest } from "./json-log.js";

const REWRITES_FILE = "rewrites.jsonl";

const schema = z.union([
  z.object({ sentence: z.string(), negation: z.string() }),
  z.object({ sentence: z.string(), paraphrase: z.string() }),
]);
type Rewrite = z.infer<typeof schema>;
export type Rewrites = JsonLog<Rewrite>;

export const rewriteKey = (rewrite: Rewrite) =>
  "negation" in rewrite ? rewrite.sentence : paraphraseJob(rewrite.sentence);
export const rewrittenText = (rewrite: Rewrite | undefined) =>
  rewrite && ("negation" in rewrite ? rewrite.negation : rewrite.paraphrase);
const LAYOUT: LogLayout<Rewrite> = { schema, keyOf: rewriteKey, remedy: "Restore the file from a copy." };

/** A rewriting model's sentences are kept with the run, so that resuming gives the same edited reasoning. */
export const openRewrites = (folder: string): Rewrites => new JsonLog(join(folder, REWRITES_FILE), LAYOUT, "append");
export const readRewrites = (folder: string) => readLatest(join(folder, REWRITES_FILE), LAYOUT);
