import { z } from "zod";

const positive = z.number().positive();
/** Older configs say `type` for `rope_type`, and transformers then saves both. */
const named = (name: string) => ({
  rope_type: z.literal(name).optional(),
  type: z.literal(name).optional(),
  rope_theta: positive.optional(),
  partial_rotary_factor: z.literal(1).optional(),
});

const defaultSchema = z.strictObject(named("default"));
const llama3Schema = z
  .strictObject({
    ...named("llama3"),
    factor: positive,
    low_freq_factor: positive,
    high_freq_factor: positive,
    original_max_position_embeddings: positive,
  })
  .refine((rope) => (rope.rope_type ?? rope.type) && rope.high_freq_factor > rope.low_freq_factor);

export const isDefaultRope = (settings: unknown) => defaultSchema.safeParse(settings).success;
export const llama3Scaling = (settings: unknown) => llama3Schema.safeParse(settings).data;

const single = Math.fround;

/**
 * What Llama 3.1 divides each rotary frequency by: 1 for those that turn often within the original context, `factor`
 * for those that turn seldom, and a blend between. Each step is rounded to single precision, as in PyTorch.
 */
export function ropeDivisors(scaling: z.infer<typeof llama3Schema>, base: number, headSize: number): Float32Array {
  const { factor, low_freq_factor: fewTurns, high_freq_factor: manyTurns } = scaling;
  const over = (numerator: number, denominator: number) => single(single(numerator) * single(1 / denominator));
  return Float32Array.from({ length: headSize / 2 }, (_, pair) => {
    const frequency = over(1, single(base ** single((2 * pair) / headSize)));
    const turns = over(scaling.original_max_position_embeddings, over(2 * Math.PI, frequency));
    if (turns > manyTurns) return 1;
    if (turns < fewTurns) return factor;
    const unscaledShare = single(single(turns - fewTurns) / (manyTurns - fewTurns));
    return 1 / single(single(single(1 - unscaledShare) / factor) + unscaledShare);
  });
}
