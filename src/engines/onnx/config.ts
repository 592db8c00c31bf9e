import { join } from "node:path";
import { z } from "zod";
import { readJsonFile } from "../../base/json-file.js";
import { tokenIds } from "../models/convert/config.js";

const size = z.int().positive().nullish();
const rope = z.object({ type: z.string().nullish(), rope_type: z.string().nullish() }).nullish();

// The names that begin with n_ are GPT-2's.
const schema = z.object({
  num_hidden_layers: size,
  n_layer: size,
  hidden_size: size,
  n_embd: size,
  num_attention_heads: size,
  n_head: size,
  num_key_value_heads: size,
  head_dim: size,
  max_position_embeddings: size,
  n_positions: size,
  sliding_window: z.int().nullish(),
  use_sliding_window: z.boolean().nullish(),
  window_size: size,
  attention_chunk_size: size,
  rope_scaling: rope,
  rope_parameters: rope,
  eos_token_id: tokenIds,
});

const FLOAT_BYTES = 4;
const LENGTH_DEPENDENT_ROPE = ["dynamic", "longrope", "su"];

export interface OnnxConfig {
  trainedContext: number | undefined;
  headSize: number;
  /** Cache bytes for one token, or 0 if the file does not tell. */
  tokenBytes: number;
  /** False where padding would change only long prompts, which a short trial at start-up cannot show. */
  mayPad: boolean;
  endIds: number[];
}

export function readOnnxConfig(folder: string): OnnxConfig {
  const config = readJsonFile(join(folder, "config.json"), schema, "Export the model again.");
  const trainedContext = config.max_position_embeddings ?? config.n_positions ?? undefined;

  const layers = config.num_hidden_layers ?? config.n_layer ?? 0;
  const heads = config.num_attention_heads ?? config.n_head ?? 1;
  const headSize = config.head_dim ?? (config.hidden_size ?? config.n_embd ?? 0) / heads;
  const tokenBytes = 2 * layers * (config.num_key_value_heads ?? heads) * headSize * FLOAT_BYTES;

  const slidingWindow = config.use_sliding_window === false ? undefined : config.sliding_window;
  const window = slidingWindow ?? config.window_size ?? config.attention_chunk_size ?? Infinity;
  const scaling = config.rope_scaling ?? config.rope_parameters;
  const mayPad =
    window >= (trainedContext ?? Infinity) &&
    !LENGTH_DEPENDENT_ROPE.includes(scaling?.rope_type ?? scaling?.type ?? "");

  return { trainedContext, headSize, tokenBytes, mayPad, endIds: [config.eos_token_id ?? []].flat() };
}
