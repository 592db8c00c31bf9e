import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { DocotError } from "../errors.js";
import { readJsonFile, writeJsonFile } from "../json-file.js";

export const FORMAT = 2;
export const MANIFEST_FILE = "manifest.json";

const facts = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]));

const modelSchema = z.looseObject({
  name: z.string(),
  source: z.string(),
  weightsSha256: z.string(),
  template: z.object({ source: z.string(), bos: z.string(), eos: z.string() }).nullable(),
  numerics: facts,
  /** Missing in format 1. */
  quantisation: z.string().optional(),
  /** Its think block was the reasoning under test. */
  thinking: z.boolean().optional(),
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
    margin: z.number().optional(),
    alpha: z.number().optional(),
  }),
  /** Where the trials came from, if not from a run here, and the keys of `spec` that only hold a stand-in. */
  imported: z.object({ from: z.array(z.string()), unknown: z.array(z.string()) }).optional(),
  models: z.array(modelSchema),
  rewriterSha256: z.string().optional(),
  /** What has been asked for so far: the number of items in each arm. */
  cells: z.array(
    z.object({
      model: z.string(),
      task: z.string(),
      shots: z.int(),
      arms: z.record(z.string(), z.int()),
      /** Arms that were asked for, but need gold reasoning that the task lacks. */
      notApplicable: z.array(z.string()).optional(),
    }),
  ),
  /** Enough of a program's own arms to analyse their trials. */
  customArms: z
    .array(z.object({ name: z.string(), baseline: z.string(), tests: z.enum(["reasoning", "instruction", "source"]) }))
    .optional(),
  /** One entry each time a model was put to work on this folder. */
  history: z.array(
    z.looseObject({
      model: z.string(),
      startedAt: z.string(),
      versions: facts,
      hardware: facts,
      settings: facts,
      /** Missing if the process was killed. */
      work: z.record(z.string(), z.number()).optional(),
    }),
  ),
});

export type Manifest = z.infer<typeof schema>;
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
  if (format > FORMAT)
    throw new DocotError(`${file} has format ${format}, and this docot reads up to ${FORMAT}.`, "Upgrade docot.");
  return readJsonFile(file, schema, remedy);
}

export function writeManifest(folder: string, manifest: Omit<Manifest, "format">): void {
  writeJsonFile(join(folder, MANIFEST_FILE), { ...manifest, format: FORMAT });
}
