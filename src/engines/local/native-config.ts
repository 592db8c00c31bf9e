import { existsSync } from "node:fs";
import { z } from "zod";
import { DocotError } from "../../base/errors.js";
import { oneOf, whole, yesOrNo } from "../../base/fields.js";
import { packageFile } from "../../base/installation.js";
import { readJsonFile } from "../../base/json-file.js";

export const BACKENDS = ["cpu", "cuda", "metal", "vulkan"] as const;
export type Backend = (typeof BACKENDS)[number];

export const configSchema = z.strictObject({
  backend: oneOf(BACKENDS).optional(),
  /** `auto` turns it on where attention is much of a model's work. */
  flashAttention: z.union([yesOrNo, z.literal("auto")], { error: 'must be true, false or "auto"' }),
  cacheType: oneOf(["F16", "F32", "Q8_0"]),
  /** The most tokens in one prefill pass. Full passes must need no padding. */
  batchSize: whole(8, 65_536).refine((size) => size % 8 === 0, "must be a multiple of 8"),
  /** Per worker, where memory allows. */
  sequences: whole(1, 256),
  /** Per sequence, where the model and memory allow. */
  context: whole(16, 10_000_000),
  /** A state is copied only if that saves evaluating this many tokens. */
  minCopyTokens: whole(1, 10_000_000),
  workers: whole(1, 256).optional(),
  threads: whole(1, 512).optional(),
  /** Default: as many as fit. */
  gpuLayers: whole(0, 10_000).optional(),
  /** Guess how each reply goes on, and check the guess in the same pass. Default false. */
  drafts: yesOrNo.optional(),
});

export type WrittenConfig = z.infer<typeof configSchema>;
export type NativeConfig = WrittenConfig & { flashAttention: boolean };

const profileFile = (backend: Backend) => packageFile(`native-config/${backend}.json`);

/** A backend's stock profile. */
export const nativeConfig = (backend: Backend): WrittenConfig =>
  readJsonFile(profileFile(backend), configSchema, "Restore the file.");

/** A file may leave keys to its backend's profile. */
export const readConfigFile = (path: string, remedy: string): Partial<WrittenConfig> =>
  readJsonFile(path, configSchema.partial(), remedy);

/** What `--native-config` names. */
export function namedConfig(name: string): Partial<WrittenConfig> {
  const profile = BACKENDS.find((backend) => backend === name);
  if (profile) return nativeConfig(profile);
  if (!existsSync(name))
    throw new DocotError(
      `--native-config ${name} is neither a profile nor a file.`,
      `Use ${BACKENDS.join(", ")}, or the path of a JSON file.`,
    );
  return readConfigFile(
    name,
    `A native config is a JSON object with any of ${Object.keys(configSchema.shape).join(", ")}.`,
  );
}

/** Refuses what llama.cpp cannot run. `source` says where the settings came from. */
export function checkCombination(config: WrittenConfig, source: string): void {
  if (config.cacheType === "Q8_0" && config.flashAttention === false)
    throw new DocotError(
      `${source}: a Q8_0 cache needs flash attention.`,
      'Set "flashAttention" to true, or "cacheType" to "F16".',
    );
  if (config.backend === "cpu" && config.gpuLayers)
    throw new DocotError(`${source}: "gpuLayers" is set, but the model would run on the CPU.`, "Leave it out.");
}
