// The structs of llama.h, ggml.h and gguf.h that are passed by value. They change between versions of llama.cpp.
import koffi from "koffi";

interface ValueOf {
  int32_t: number;
  uint32_t: number;
  size_t: number;
  float: number;
  bool: boolean;
  "void *": bigint | Float32Array | null;
}

/** Each field's C type and, where one is known, its default. */
type Layout = Record<string, readonly [type: keyof ValueOf, usual?: number | boolean | null]>;
type Values<L extends Layout> = { -readonly [K in keyof L]: ValueOf[L[K][0]] };

const NULL = ["void *", null] as const;

const MODEL = {
  devices: NULL,
  tensor_buft_overrides: NULL,
  n_gpu_layers: ["int32_t", -1],
  split_mode: ["int32_t", 1],
  load_mode: ["int32_t", -1],
  lazy_mode: ["int32_t", 1],
  main_gpu: ["int32_t", 0],
  tensor_split: NULL,
  progress_callback: NULL,
  progress_callback_user_data: NULL,
  kv_overrides: NULL,
  vocab_only: ["bool", false],
  check_tensors: ["bool", false],
  use_extra_bufts: ["bool", true],
  no_host: ["bool", false],
  no_alloc: ["bool", false],
  load_mtp: ["bool"],
} as const;

const CONTEXT = {
  n_ctx: ["uint32_t", 512],
  n_batch: ["uint32_t", 2048],
  n_ubatch: ["uint32_t", 512],
  n_seq_max: ["uint32_t", 1],
  n_rs_seq: ["uint32_t", 0],
  n_outputs_max: ["uint32_t", 0],
  n_outputs_max_per_seq: ["uint32_t", 1],
  n_threads: ["int32_t", 4],
  n_threads_batch: ["int32_t", 4],
  ctx_type: ["int32_t", 0],
  rope_scaling_type: ["int32_t", -1],
  pooling_type: ["int32_t", -1],
  attention_type: ["int32_t", -1],
  flash_attn_type: ["int32_t", -1],
  rope_freq_base: ["float", 0],
  rope_freq_scale: ["float", 0],
  yarn_ext_factor: ["float", -1],
  yarn_attn_factor: ["float", -1],
  yarn_beta_fast: ["float", -1],
  yarn_beta_slow: ["float", -1],
  yarn_orig_ctx: ["uint32_t", 0],
  defrag_thold: ["float", -1],
  cb_eval: NULL,
  cb_eval_user_data: NULL,
  type_k: ["int32_t", 1],
  type_v: ["int32_t", 1],
  moe_cache_size: ["size_t"],
  abort_callback: NULL,
  abort_callback_data: NULL,
  embeddings: ["bool", false],
  offload_kqv: ["bool", true],
  no_perf: ["bool", true],
  op_offload: ["bool", true],
  swa_full: ["bool", true],
  kv_unified: ["bool", false],
  samplers: NULL,
  n_samplers: ["size_t", 0],
  ctx_other: NULL,
} as const;

const QUANTISE = {
  nthread: ["int32_t", 0],
  ftype: ["int32_t", 7],
  output_tensor_type: ["int32_t"],
  token_embedding_type: ["int32_t"],
  allow_requantize: ["bool", false],
  quantize_output_tensor: ["bool", true],
  only_copy: ["bool", false],
  pure: ["bool", false],
  keep_split: ["bool", false],
  dry_run: ["bool", false],
  imatrix: NULL,
  kv_overrides: NULL,
  tt_overrides: NULL,
  prune_layers: NULL,
  max_buf_size: ["size_t"],
} as const;

export type ModelParams = Values<typeof MODEL>;
export type ContextParams = Values<typeof CONTEXT>;
export type QuantiseParams = Values<typeof QUANTISE>;

export const LAYOUTS = {
  llama_model_params: MODEL,
  llama_context_params: CONTEXT,
  llama_model_quantize_params: QUANTISE,
  llama_sampler_chain_params: { no_perf: ["bool"] },
  gguf_init_params: { no_alloc: ["bool"], ctx: NULL },
  ggml_init_params: { mem_size: ["size_t"], mem_buffer: NULL, no_alloc: ["bool"] },
} satisfies Record<string, Layout>;

/** Unnamed, since koffi's names are global and a program may use it too. */
export const structOf = (name: keyof typeof LAYOUTS) =>
  koffi.struct(Object.fromEntries(Object.entries(LAYOUTS[name]).map(([field, [type]]) => [field, type])));

/** A field that has moved would be silently misread, so the library's defaults must be where they are expected. */
export function checkLayout(name: keyof typeof LAYOUTS, defaults: Record<string, unknown>): void {
  for (const [field, [, usual]] of Object.entries(LAYOUTS[name] as Layout)) {
    if (usual === undefined || defaults[field] === usual) continue;
    throw new Error(
      `it is not the version that docot was written for (${name}.${field} is ${defaults[field]}, not ${usual})`,
    );
  }
}
