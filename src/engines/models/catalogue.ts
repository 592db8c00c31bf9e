import { existsSync } from "node:fs";
import { z } from "zod";
import { packageFile } from "../../base/installation.js";
import { readJsonFile } from "../../base/json-file.js";

/** In the usual order of training. `instruct` is a finished assistant, whatever it went through. */
export const STAGES = ["base", "sft", "dpo", "rl", "instruct"] as const;
export type Stage = (typeof STAGES)[number];

const entrySchema = z.strictObject({
  source: z.string().startsWith("hf:"),
  /** Checkpoints of one family are stages of one training. */
  family: z.string().optional(),
  stage: z.enum(STAGES),
  licence: z.string(),
  parameters: z.number(),
  /** Downloading it takes an accepted licence and HF_TOKEN. */
  gated: z.boolean().default(false),
  /** Whether docot has really been run on these weights. */
  tested: z.boolean(),
});

export type CatalogueEntry = z.infer<typeof entrySchema>;

let catalogue: ReadonlyMap<string, CatalogueEntry> | undefined;

export function readCatalogue(): ReadonlyMap<string, CatalogueEntry> {
  catalogue ??= new Map(
    Object.entries(
      readJsonFile(packageFile("models/catalogue.json"), z.record(z.string(), entrySchema), "Restore the file."),
    ),
  );
  return catalogue;
}

/** The stages of a family in training order, each with the quantisation asked for. None if it is no family's name. */
export function familyStages(text: string): string[] {
  const [, name = "", quant = ""] = text.match(/^([^:]*)(:.*)?$/) ?? [];
  return [...readCatalogue()]
    .filter(([, { family }]) => family === name.toLowerCase())
    .sort(([, a], [, b]) => STAGES.indexOf(a.stage) - STAGES.indexOf(b.stage))
    .map(([stage]) => stage + quant);
}

const repositoryOf = (source: string) => source.match(/^hf:[^@:]*/)?.[0].toLowerCase();

/** The entry for a source, whatever its revision and quantisation. */
export const catalogueEntryOf = (source: string) =>
  [...readCatalogue().values()].find((entry) => repositoryOf(entry.source) === repositoryOf(source));

/** A path of the same name comes first, as it does for single models. */
export const isFamily = (entry: unknown) =>
  typeof entry === "string" && familyStages(entry).length > 0 && !existsSync(entry.replace(/:.*/, ""));

/** The checkpoints that a family's name stands for. Any other entry stands for itself. */
export const stagesOf = <T>(entry: T): (T | string)[] => (isFamily(entry) ? familyStages(String(entry)) : [entry]);
