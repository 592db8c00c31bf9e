import { existsSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { DocotError, messageOf } from "../base/errors.js";
import { readJsonFile, writeJsonFile } from "../base/json-file.js";
import { confirmLock } from "../base/lock.js";
import { NAMED_ARMS } from "../design/arms.js";
import { STAGES } from "../engines/models/catalogue.js";
import { askedForFields } from "./asked-for.js";
import { shardField } from "./shard.js";

export const FORMAT = 2;
/** Only a shard has it, since an earlier docot would take one for the whole run. */
const SHARD_FORMAT = 3;
/** Only a folder that uses what it adds has it, such as a stopped run or expressions. docot 0.1 would misread those. */
const LATEST_FORMAT = 4;
export const MANIFEST_FILE = "manifest.json";
export const PAGE_FILE = "report.html";

const facts = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]));

const modelSchema = z.looseObject({
  name: z.string(),
  source: z.string(),
  weightsSha256: z.string(),
  template: z.object({ source: z.string(), bos: z.string(), eos: z.string() }).nullable(),
  numerics: facts,
  /** Missing in format 1. */
  quantisation: z.string().optional(),
  /** What the user last called it. Its trials keep `name`. */
  label: z.string().optional(),
  /** From the user or the catalogue, never guessed. */
  stage: z.enum(STAGES).optional().catch(undefined),
  step: z.number().optional(),
  /** The same for all checkpoints of one training run: a Trainer's folder, a repository or a family. */
  series: z.string().optional(),
  /** For an adapter, `weightsSha256` is made of these two. */
  adapter: z.object({ sha256: z.string(), baseSha256: z.string() }).optional(),
  /** Its think block was the reasoning under test. */
  thinking: z.boolean().optional(),
  /** Its prefills begin with a space, after [/INST]. docot 0.1 left it out. */
  turnSpace: z.boolean().optional(),
  /** Its prompts use its own marks for thinking, such as [THINK]. docot 0.1 knew only <think>. */
  thinkMarks: z.boolean().optional(),
});

/** All that decides where `--until-settled` stops, but for the replies. */
const settlingSchema = z.object({
  margin: z.number(),
  alpha: z.number(),
  precision: z.number().optional(),
  arms: z.array(z.string()),
  /** The ids of the items. Those of a cluster are listed together. */
  order: z.array(z.union([z.string(), z.array(z.string())])),
});

const schema = z.looseObject({
  /** Format 2 only adds to format 1, but a docot that ignored the additions would give wrong numbers. */
  format: z.int().min(1),
  /** That of the latest command. The keys named here hold for the whole folder, but for margin and alpha. */
  spec: z.looseObject({
    seed: z.number(),
    placement: z.enum(["assistant", "user"]),
    maxTokens: z.number(),
    chat: z.enum(["auto", "off"]).default("auto"),
    thinking: z.enum(["auto", "on", "off"]).default("auto"),
    thinkingTokens: z.number().optional(),
    prompts: z.record(z.string(), z.unknown()).default({}),
    rewriter: z.string().optional(),
    /** How many models it stands for, if not as many as it lists. */
    modelCount: z.int().optional(),
    temperature: z.number().optional(),
    topP: z.number().optional(),
    topK: z.number().optional(),
    shard: shardField.optional(),
    margin: z.number().optional(),
    alpha: z.number().optional(),
  }),
  /** Where the trials came from, if not from a run here, and the keys of `spec` that only hold a stand-in. */
  imported: z.object({ from: z.array(z.string()), unknown: z.array(z.string()) }).optional(),
  /** In the user's order, as are the cells. */
  models: z.array(modelSchema),
  rewriterSha256: z.string().optional(),
  /** What has been asked for so far: the number of items in each arm. */
  cells: z.array(
    z.object({
      model: z.string(),
      task: z.string(),
      shots: z.int(),
      ...askedForFields,
      /** Set if docot 0.1 would misread the answers: expressions, text, a program's own, or any with aliases. */
      answerFormat: z.string().optional(),
      /** Arms that were asked for, but need gold reasoning that the task lacks. */
      notApplicable: z.array(z.string()).optional(),
      /** In a shard: the items of all shards together in each arm, and a hash of them for each number asked for. */
      whole: z.object({ ...askedForFields, digests: z.record(z.string(), z.string()) }).optional(),
      /** Set by `--until-settled`, until a run without it completes the cell. */
      settling: settlingSchema.optional(),
    }),
  ),
  /** The shards that have been merged into this folder. */
  mergedShards: z.array(shardField).optional(),
  /** Enough of a program's own arms to analyse their trials. */
  customArms: z
    .array(z.object({ name: z.string(), baseline: z.string(), tests: z.enum(["reasoning", "instruction", "source"]) }))
    .optional(),
  /** One entry each time a model was put to work on this folder. */
  history: z.array(
    z.looseObject({
      model: z.string(),
      startedAt: z.string(),
      /** In a merged folder, the shard that did this work. */
      shard: z.string().optional(),
      versions: facts,
      hardware: facts,
      settings: facts,
      /** Missing if the process was killed. */
      work: z.record(z.string(), z.number()).optional(),
    }),
  ),
});

export type Manifest = z.infer<typeof schema>;
export type Settling = z.infer<typeof settlingSchema>;
export type ModelEntry = z.infer<typeof modelSchema>;

export function readManifest(folder: string): Manifest {
  const file = join(folder, MANIFEST_FILE);
  if (!existsSync(file)) {
    throw new DocotError(
      `${folder} is not a run folder: it has no ${MANIFEST_FILE}.`,
      "Give the folder that `docot run` or `docot import` wrote.",
    );
  }
  const remedy = "Restore the file from a copy.";
  const { format } = readJsonFile(file, z.object({ format: z.int() }), remedy);
  if (format > LATEST_FORMAT)
    throw new DocotError(
      `${file} has format ${format}, and this docot reads up to ${LATEST_FORMAT}.`,
      "Upgrade docot.",
    );
  return readJsonFile(file, schema, remedy);
}

/** The earliest that holds all of it, so that an earlier docot opens every folder that it would read rightly. */
function formatOf({ spec, cells, models }: Pick<Manifest, "spec" | "cells" | "models">): number {
  if (models.some(({ thinkMarks }) => thinkMarks)) return LATEST_FORMAT;
  if (cells.some(({ settling, answerFormat }) => settling || answerFormat)) return LATEST_FORMAT;
  if (spec.temperature || cells.some(({ samples }) => samples)) return LATEST_FORMAT;
  if (cells.some(({ arms }) => NAMED_ARMS.some((name) => name in arms))) return LATEST_FORMAT;
  return spec.shard ? SHARD_FORMAT : FORMAT;
}

/** This comes before any new trial, so it also removes the page, which would be stale if the work were cut short. */
export function writeManifest(
  folder: string,
  manifest: Partial<Manifest> & Pick<Manifest, "spec" | "models" | "cells" | "history">,
): void {
  const file = join(folder, MANIFEST_FILE);
  confirmLock(folder);
  try {
    if (statSync(join(folder, PAGE_FILE), { throwIfNoEntry: false })?.isFile()) rmSync(join(folder, PAGE_FILE));
    // There is one writer, and with one name a killed write leaves nothing behind for long.
    writeJsonFile(file, { ...manifest, format: formatOf(manifest) }, `${file}.part`);
  } catch (error) {
    throw new DocotError(
      `Cannot write ${file}: ${messageOf(error)}.`,
      "Make room, and run the same command to resume.",
    );
  }
}
