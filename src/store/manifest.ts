import { z } from "zod";
import { samplingSchema } from "../design/trial.js";
import { STAGES } from "../engines/models/catalogue.js";
import { askedForFields } from "./asked-for.js";
import { shardField } from "./shard.js";

export const FORMAT = 5;
const facts = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]));

const modelSchema = z.looseObject({
  name: z.string(),
  source: z.string(),
  weightsSha256: z.string(),
  template: z.object({ source: z.string(), bos: z.string(), eos: z.string() }).nullable(),
  numerics: facts,
  quantisation: z.string().optional(),
  /** What the user last called it. Its trials keep `name`. */
  label: z.string().optional(),
  /** From the user or the catalogue, never guessed. */
  stage: z.enum(STAGES).optional().catch(undefined),
  step: z.number().optional(),
  /** The same for all checkpoints of one training run: a Trainer's folder, a repository or a family. */
  series: z.string().optional(),
  /** Of its files' names, sizes and times, if a watcher tested it. */
  stamp: z.string().optional(),
  /** For an adapter, `weightsSha256` is made of these two. */
  adapter: z.object({ sha256: z.string(), baseSha256: z.string() }).optional(),
  /** Its think block was the reasoning under test. */
  thinking: z.boolean().optional(),
  /** How its reasoning is drawn if `spec` has no temperature. Default: greedily. */
  sampling: samplingSchema.optional(),
  /** It thinks, but gets the instruction of models that do not. */
  fillsTemplate: z.boolean().optional(),
});

/** All that decides where `--until-settled` stops, but for the replies. */
export const settlingSchema = z.object({
  margin: z.number(),
  alpha: z.number(),
  precision: z.number().optional(),
  arms: z.array(z.string()),
  /** The items of the fixed-size part. Without one, the trials count as far as they ran. */
  core: z.int().min(1).optional(),
  samples: z.int().min(1).optional(),
  /** The engine gives the same reply every time. */
  exact: z.boolean().optional(),
  /** The ids of the items. Those of a cluster are listed together. */
  order: z.array(z.union([z.string(), z.array(z.string())])),
});

/** What a command asked for, with absolute paths, and where it was run. */
const commandSchema = z.object({ settings: z.record(z.string(), z.unknown()), directory: z.string().optional() });

export const manifestSchema = z.looseObject({
  format: z.int().min(1),
  /** The user's own words for the page and its figures, from the latest command that gave them. */
  title: z.string().optional(),
  note: z.string().optional(),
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
  /** The different commands that filled the folder, oldest first. */
  commands: z.array(commandSchema).optional(),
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
    .array(
      z.object({
        name: z.string(),
        from: z.string().optional(),
        baseline: z.string(),
        tests: z.enum(["reasoning", "instruction", "source"]),
        /** What earlier trials call it, if docot has since taken that name. */
        formerName: z.string().optional(),
      }),
    )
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

export type Manifest = z.infer<typeof manifestSchema>;
export type Command = z.infer<typeof commandSchema>;
export type Settling = z.infer<typeof settlingSchema>;
export type StoredModel = z.infer<typeof modelSchema>;
