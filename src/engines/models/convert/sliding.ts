// OLMo 3 and Gemma 3 mix layers that see a sliding window with layers that see everything. Only the second kind has
// its rotary embedding scaled.
import { z } from "zod";
import { flags, type Metadata, real, text, whole } from "./gguf-writer.js";
import { cannotConvert } from "./refusal.js";
import { isDefaultRope } from "./rope.js";

const positive = z.number().positive();
const named = (name: string) => ({
  rope_type: z.literal(name),
  type: z.literal(name).optional(),
  rope_theta: positive.optional(),
  factor: positive,
});
const linear = z.strictObject(named("linear"));
// llama.cpp reads only the factor and the original length, and takes the usual values for the rest.
const yarn = z
  .strictObject({
    ...named("yarn"),
    original_max_position_embeddings: z.int().positive(),
    attention_factor: positive.optional(),
    beta_fast: z.literal(32).optional(),
    beta_slow: z.literal(1).optional(),
  })
  .refine(({ attention_factor: given, factor }) => !given || Math.abs(given - (0.1 * Math.log(factor) + 1)) < 1e-4);

/** `period`: by default every so many layers, one sees everything. */
const KINDS = {
  olmo3: { period: 4, theta: 500_000, scaling: yarn },
  gemma3_text: { period: 6, theta: 1_000_000, scaling: linear },
};
export const isSliding = (type: string): type is keyof typeof KINDS => Object.hasOwn(KINDS, type);

const rope = z.looseObject({ rope_theta: positive.optional() });
export const slidingFields = {
  layer_types: z
    .array(z.enum(["sliding_attention", "full_attention"]))
    .nullish()
    .catch(undefined),
  sliding_window_pattern: z.int().positive().nullish(),
  rope_local_base_freq: positive.nullish(),
};

interface Given extends z.infer<z.ZodObject<typeof slidingFields>> {
  num_hidden_layers: number;
  sliding_window: number | null;
  rope_theta?: number | null;
  rope_scaling?: z.infer<typeof rope> | null;
  rope_parameters?: z.infer<typeof rope> | null;
}

export function readSliding(file: string, type: keyof typeof KINDS, config: Given) {
  const kind = KINDS[type];
  // transformers 5 keeps the settings of each kind of layer apart.
  const byLayer = z.object({ full_attention: rope, sliding_attention: rope }).safeParse(config.rope_parameters).data;
  const full = config.rope_scaling ?? byLayer?.full_attention ?? config.rope_parameters ?? {};
  const local = byLayer?.sliding_attention ?? {};
  const theta = full.rope_theta ?? byLayer?.full_attention.rope_theta ?? config.rope_theta ?? kind.theta;
  const localTheta = local.rope_theta ?? (type === "olmo3" ? theta : (config.rope_local_base_freq ?? 10_000));
  const scaling = kind.scaling.safeParse(full).data;
  if (!(scaling || isDefaultRope(full)) || !isDefaultRope(local) || (type === "olmo3" && localTheta !== theta))
    throw cannotConvert(file, `docot does not handle the rotary settings ${JSON.stringify(byLayer ?? full)}`);

  const byPeriod = (period: number) =>
    Array.from({ length: config.num_hidden_layers }, (_, layer) => (layer + 1) % period !== 0);
  const slides =
    config.layer_types?.map((layer) => layer === "sliding_attention") ??
    byPeriod(config.sliding_window_pattern ?? kind.period);
  const { sliding_window: window } = config;
  if (!window || slides.length !== config.num_hidden_layers)
    throw cannotConvert(file, "it needs a sliding_window, and one of layer_types for each layer");
  return { window, slides, theta, scaling, localTheta: type === "olmo3" ? undefined : localTheta };
}

export function slidingMetadata({ window, slides, scaling, localTheta }: ReturnType<typeof readSliding>): Metadata {
  return {
    "attention.sliding_window": whole(window),
    "attention.sliding_window_pattern": flags(slides),
    ...(localTheta && { "rope.freq_base_swa": real(localTheta) }),
    ...(scaling && { "rope.scaling.type": text(scaling.rope_type), "rope.scaling.factor": real(scaling.factor) }),
    ...(scaling &&
      "original_max_position_embeddings" in scaling && {
        "rope.scaling.original_context_length": whole(Number(scaling.original_max_position_embeddings)),
      }),
  };
}
