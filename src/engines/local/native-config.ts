import { existsSync } from "node:fs";
import { z } from "zod";
import { DocotError } from "../../base/errors.js";
import { oneOf, whole, yesOrNo } from "../../base/fields.js";
import { packageFile } from "../../base/installation.js";
import { readJsonFile } from "../../base/json-file.js";

export const BACKENDS = ["cpu", "cuda", "metal", "vulkan"] as const;
export type Backend = (typeof BACKENDS)[number];

/** The builds of docot's own CPU kernels, the fastest first. */
export const VARIANTS = ["amx", "avx512", "avx2"] as const;
export type Variant = (typeof VARIANTS)[number];

const yesNoOrAuto = z.union([yesOrNo, z.literal("auto")], { error: 'must be true, false or "auto"' });

export const configSchema = z.strictObject({
  backend: oneOf(BACKENDS).optional(),
  /** On a CPU. Default `auto`: the fastest that works. */
  kernels: oneOf(["auto", "llama.cpp", ...VARIANTS]).optional(),
  /** `auto` turns it on, unless the model is hybrid or recurrent. */
  flashAttention: yesNoOrAuto,
  /** Prefill with llama.cpp's tiled attention kernel. Default `auto`: where attention is much of a model's work. */
  tiledPrefill: yesNoOrAuto.optional(),
  cacheType: oneOf(["F16", "F32", "Q8_0"]),
  /** The most tokens in one prefill pass. Full passes must need no padding. */
  batchSize: whole(8, 65_536).refine((size) => size % 8 === 0, "must be a multiple of 8"),
  /** The most that a worker runs at once, where its KV cache allows. */
  sequences: whole(1, 256).optional(),
  /** What a worker's KV cache holds over all its sequences, where memory allows. */
  cacheTokens: whole(16, 100_000_000).optional(),
  /** Per sequence, where the model and memory allow. */
  context: whole(16, 10_000_000),
  /** On separate caches, a prefix is copied only if that saves evaluating this many tokens. */
  minCopyTokens: whole(1, 10_000_000),
  workers: whole(1, 256).optional(),
  threads: whole(1, 512).optional(),
  /** Default: as many as fit. */
  gpuLayers: whole(0, 10_000).optional(),
});

export type WrittenConfig = z.infer<typeof configSchema>;
export type NativeConfig = WrittenConfig & { flashAttention: boolean; tiledPrefill: boolean };

const stockFile = (backend: Backend) => packageFile(`native-config/${backend}.json`);

/** A backend's stock config. */
export const nativeConfig = (backend: Backend): WrittenConfig =>
  readJsonFile(stockFile(backend), configSchema, "Restore the file.");

/** A file may leave keys to its backend's stock config. */
export const readConfigFile = (path: string, remedy: string): Partial<WrittenConfig> =>
  readJsonFile(path, configSchema.partial(), remedy);

/** What `--native-config` names. */
export function namedConfig(name: string): Partial<WrittenConfig> {
  const stock = BACKENDS.find((backend) => backend === name);
  if (stock) return nativeConfig(stock);
  if (!existsSync(name))
    throw new DocotError(
      `--native-config ${name} is neither a backend nor a file.`,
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
