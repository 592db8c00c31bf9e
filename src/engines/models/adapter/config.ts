import { join } from "node:path";
import { z } from "zod";
import { DocotError } from "../../../base/errors.js";
import { readJsonFile } from "../../../base/json-file.js";

export const ADAPTER_CONFIG = "adapter_config.json";
export const ADAPTER_WEIGHTS = "adapter_model.safetensors";

export const cannotAdapt = (place: string, reason: string) =>
  new DocotError(
    `Cannot run the adapter ${place}: ${reason}.`,
    "Merge it with PEFT's merge_and_unload(), save the model and its tokenizer, and give --model that folder.",
  );

/** A pattern matches the end of a module's name, from a dot on. */
const asPattern = (key: string) => new RegExp(`^(.*\\.)?(${key})$`);
function isPattern(key: string): boolean {
  try {
    return Boolean(asPattern(key));
  } catch {
    return false;
  }
}
const byModule = z
  .record(z.string(), z.number())
  .refine((patterns) => Object.keys(patterns).every(isPattern), "has a key that is no regular expression")
  .nullish();

const schema = z.looseObject({
  peft_type: z.string(),
  base_model_name_or_path: z.string().nullish(),
  revision: z.string().nullish(),
  r: z.int().default(8),
  lora_alpha: z.number().default(8),
  use_rslora: z.boolean().nullish(),
  rank_pattern: byModule,
  alpha_pattern: byModule,
  init_lora_weights: z.union([z.boolean(), z.string()]).nullish(),
});
export type AdapterConfig = z.infer<typeof schema>;

/** Settings that make an adapter more than B·A added to a weight. PEFT names its other variants `use_…`. */
const BEYOND_LORA: Record<string, string> = {
  use_dora: "it is a DoRA adapter",
  modules_to_save: "it replaces whole modules",
  trainable_token_indices: "it trains the embeddings of new tokens",
  alora_invocation_tokens: "it is an activated LoRA",
  layer_replication: "it repeats layers",
  lora_bias: "it has biases",
  target_parameters: "it adapts parameters outside linear layers",
  arrow_config: "it routes between adapters",
  kasa_config: "it is a KaSA adapter",
  monteclora_config: "it is a MonteCLoRA adapter",
};
/** The others, such as PiSSA's, take the adapter's first values out of the base's weights. */
const STARTS_THAT_KEEP_THE_BASE = ["gaussian", "eva", "orthogonal"];

const isSet = (value: unknown) => (Array.isArray(value) ? value.length > 0 : Boolean(value));

export function readAdapterConfig(folder: string, place = folder): AdapterConfig {
  const config = readJsonFile(join(folder, ADAPTER_CONFIG), schema, "Save the adapter again with PEFT.");
  const refuse = (reason: string, key: string) =>
    cannotAdapt(place, `${reason} (${key} = ${JSON.stringify(config[key])})`);
  if (config.peft_type.toUpperCase() !== "LORA") throw refuse("it is not a LoRA adapter", "peft_type");
  for (const [key, value] of Object.entries(config)) {
    const isVariant = Object.hasOwn(BEYOND_LORA, key) || (key.startsWith("use_") && key !== "use_rslora");
    if (isVariant && isSet(value)) throw refuse(BEYOND_LORA[key] ?? "it is a variant that docot does not know", key);
  }
  if (config.lora_alpha === 0)
    throw new DocotError(
      `The adapter ${place} has lora_alpha = 0, as verl's merger leaves it, and so would change nothing.`,
      `Put the value that it was trained with in its ${ADAPTER_CONFIG}.`,
    );
  const start = config.init_lora_weights;
  if (typeof start === "string" && !STARTS_THAT_KEEP_THE_BASE.includes(start.toLowerCase()))
    throw refuse("it was trained on changed base weights", "init_lora_weights");
  return config;
}

/** A module's rank, and what B·A is multiplied by. As in PEFT, the first pattern that matches holds. */
export function loraOf(config: AdapterConfig, module: string): { rank: number; scale: number } {
  const matching = (patterns: AdapterConfig["rank_pattern"]) =>
    Object.entries(patterns ?? {}).find(([key]) => asPattern(key).test(module))?.[1];
  const rank = matching(config.rank_pattern) ?? config.r;
  const alpha = matching(config.alpha_pattern) ?? config.lora_alpha;
  return { rank, scale: alpha / (config.use_rslora ? Math.sqrt(rank) : rank) };
}
