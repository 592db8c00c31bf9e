import { z } from "zod";
import { packageFile } from "../installation.js";
import { readJsonFile } from "../json-file.js";

const schema = z.record(
  z.string(),
  z.strictObject({ source: z.string().startsWith("hf:"), stage: z.enum(["base", "sft", "dpo"]), licence: z.string() }),
);

export function readCatalogue() {
  return new Map(Object.entries(readJsonFile(packageFile("models/catalogue.json"), schema, "Restore the file.")));
}
