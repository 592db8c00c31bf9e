import { z } from "zod";
import { packageFile } from "../../installation.js";
import { readJsonFile } from "../../json-file.js";

const schema = z.strictObject({
  flashAttention: z.boolean(),
  cacheType: z.enum(["F16", "F32", "Q8_0"]),
  /** The most tokens in one prefill pass. Full passes must need no padding. */
  batchSize: z.int().positive().multipleOf(8),
  /** Per worker, where memory allows. */
  sequences: z.int().positive(),
  /** Per sequence, where the model and memory allow. */
  context: z.int().positive(),
  /** A state is copied only if that saves evaluating this many tokens. */
  minCopyTokens: z.int().positive(),
});

export type NativeConfig = z.infer<typeof schema>;

export function nativeConfig(hardware: "cpu" | "gpu"): NativeConfig {
  return readJsonFile(packageFile(`native-config/${hardware}.json`), schema, "Restore the file.");
}
