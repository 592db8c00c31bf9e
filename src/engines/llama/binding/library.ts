import koffi, { type LibraryHandle } from "koffi";
import type { Backend } from "../../local/native-config.js";
import { type Binaries, findBinaries, libraryIn } from "./binaries.js";
import { type ContextParams, checkLayout, type ModelParams, type QuantiseParams, structOf } from "./structs.js";

export type Pointer = bigint;

const model = structOf("llama_model_params");
const context = structOf("llama_context_params");
const quantise = structOf("llama_model_quantize_params");
const chain = structOf("llama_sampler_chain_params");
const gguf = structOf("gguf_init_params");

/** Each C type that is used, with what it is in TypeScript. */
const TYPES = {
  void: "void",
  bool: "bool",
  int: "int32_t",
  size: "size_t",
  long: "int64_t",
  float: "float",
  text: "const char *",
  pointer: "void *",
  maybe: "void *",
  bytes: "void *",
  model,
  context,
  quantise,
  quantiseAt: koffi.pointer(quantise),
  chain,
  gguf,
  ggml: structOf("ggml_init_params"),
};

interface Types {
  void: undefined;
  bool: boolean;
  int: number;
  size: number;
  long: number;
  float: number;
  text: string | null;
  pointer: Pointer;
  maybe: Pointer | null;
  bytes: ArrayBufferView;
  model: ModelParams;
  context: ContextParams;
  quantise: QuantiseParams;
  quantiseAt: QuantiseParams;
  chain: { no_perf: boolean };
  gguf: { no_alloc: boolean; ctx: null };
  ggml: { mem_size: number; mem_buffer: null; no_alloc: boolean };
}

/** Each function's result, then its arguments. */
type Signatures = Record<string, readonly [keyof Types, ...(keyof Types)[]]>;
type Arguments<A extends readonly (keyof Types)[]> = { [I in keyof A]: Types[A[I]] };
type Functions<S extends Signatures> = {
  [N in keyof S]: S[N] extends readonly [infer R extends keyof Types, ...infer A extends (keyof Types)[]]
    ? (...args: Arguments<A>) => Types[R]
    : never;
};

const BASE = {
  ggml_type_name: ["text", "int"],
  ggml_backend_dev_type: ["int", "pointer"],
  ggml_backend_dev_description: ["text", "pointer"],
  ggml_backend_dev_memory: ["void", "pointer", "bytes", "bytes"],
  ggml_backend_dev_init: ["maybe", "pointer", "text"],
  ggml_backend_dev_buffer_type: ["pointer", "pointer"],
  ggml_backend_dev_supports_op: ["bool", "pointer", "pointer"],
  ggml_backend_buft_get_device: ["pointer", "pointer"],
  ggml_backend_buffer_get_type: ["pointer", "pointer"],
  ggml_backend_buffer_is_host: ["bool", "pointer"],
  ggml_backend_tensor_alloc: ["int", "pointer", "pointer", "pointer"],
  ggml_backend_free: ["void", "pointer"],
  ggml_backend_alloc_ctx_tensors: ["maybe", "pointer", "pointer"],
  ggml_backend_buffer_free: ["void", "pointer"],
  ggml_backend_tensor_set: ["void", "pointer", "bytes", "size", "size"],
  ggml_backend_tensor_get: ["void", "pointer", "bytes", "size", "size"],
  ggml_backend_graph_compute: ["int", "pointer", "pointer"],
  ggml_init: ["pointer", "ggml"],
  ggml_free: ["void", "pointer"],
  ggml_op_name: ["text", "int"],
  ggml_op_desc: ["text", "pointer"],
  ggml_new_tensor_4d: ["pointer", "pointer", "int", "long", "long", "long", "long"],
  // biome-ignore format: one function a line
  ggml_flash_attn_ext_rows: ["pointer", "pointer", "pointer", "pointer", "pointer", "pointer", "pointer", "float", "float", "float"],
  ggml_add: ["pointer", "pointer", "pointer", "pointer"],
  ggml_mul_mat: ["pointer", "pointer", "pointer", "pointer"],
  ggml_sub: ["pointer", "pointer", "pointer", "pointer"],
  ggml_mul: ["pointer", "pointer", "pointer", "pointer"],
  ggml_get_rows: ["pointer", "pointer", "pointer", "pointer"],
  ggml_argmax: ["pointer", "pointer", "pointer"],
  ggml_sum_rows: ["pointer", "pointer", "pointer"],
  ggml_cumsum: ["pointer", "pointer", "pointer"],
  ggml_soft_max: ["pointer", "pointer", "pointer"],
  ggml_step: ["pointer", "pointer", "pointer"],
  ggml_neg: ["pointer", "pointer", "pointer"],
  ggml_top_k: ["pointer", "pointer", "pointer", "int"],
  ggml_cast: ["pointer", "pointer", "pointer", "int"],
  ggml_reshape_3d: ["pointer", "pointer", "pointer", "long", "long", "long"],
  ggml_nelements: ["long", "pointer"],
  ggml_nrows: ["long", "pointer"],
  ggml_set_input: ["void", "pointer"],
  ggml_set_output: ["void", "pointer"],
  ggml_new_graph: ["pointer", "pointer"],
  ggml_new_graph_custom: ["pointer", "pointer", "size", "bool"],
  ggml_graph_n_nodes: ["int", "pointer"],
  ggml_graph_node: ["pointer", "pointer", "int"],
  ggml_gallocr_new: ["pointer", "pointer"],
  ggml_gallocr_get_buffer_size: ["size", "pointer", "int"],
  ggml_gallocr_alloc_graph: ["bool", "pointer", "pointer"],
  ggml_build_forward_expand: ["void", "pointer", "pointer"],
  gguf_init_from_file: ["maybe", "text", "gguf"],
  gguf_free: ["void", "pointer"],
  gguf_get_n_tensors: ["size", "pointer"],
  gguf_get_tensor_name: ["text", "pointer", "size"],
  gguf_get_tensor_ne: ["pointer", "pointer", "size"],
  gguf_get_tensor_type: ["int", "pointer", "size"],
  gguf_get_tensor_size: ["size", "pointer", "size"],
} as const;

const GGML = {
  ggml_backend_load: ["maybe", "text"],
  ggml_backend_load_all_from_path: ["void", "text"],
  ggml_backend_dev_count: ["size"],
  ggml_backend_dev_get: ["pointer", "size"],
  ggml_backend_dev_by_type: ["pointer", "int"],
} as const;

const LLAMA = {
  llama_backend_init: ["void"],
  llama_log_get: ["void", "bytes", "bytes"],
  llama_log_set: ["void", "maybe", "maybe"],
  llama_print_system_info: ["text"],

  llama_model_default_params: ["model"],
  llama_model_load_from_file: ["maybe", "text", "model"],
  llama_model_free: ["void", "pointer"],
  llama_model_n_ctx_train: ["int", "pointer"],
  llama_model_n_swa: ["int", "pointer"],
  llama_model_is_recurrent: ["bool", "pointer"],
  llama_model_is_hybrid: ["bool", "pointer"],
  llama_model_meta_val_str: ["int", "pointer", "text", "bytes", "size"],
  llama_model_chat_template: ["text", "pointer", "text"],
  llama_model_quantize_default_params: ["quantise"],
  llama_model_quantize: ["int", "text", "text", "quantiseAt"],

  llama_model_get_vocab: ["pointer", "pointer"],
  llama_vocab_n_tokens: ["int", "pointer"],
  llama_vocab_get_attr: ["int", "pointer", "int"],
  llama_vocab_get_text: ["text", "pointer", "int"],
  llama_vocab_get_add_bos: ["bool", "pointer"],
  llama_vocab_bos: ["int", "pointer"],
  llama_vocab_eos: ["int", "pointer"],
  llama_vocab_is_eog: ["bool", "pointer", "int"],
  llama_tokenize: ["int", "pointer", "bytes", "int", "bytes", "int", "bool", "bool"],
  llama_token_to_piece: ["int", "pointer", "int", "bytes", "int", "int", "bool"],

  llama_context_default_params: ["context"],
  llama_init_from_model: ["maybe", "pointer", "context"],
  llama_free: ["void", "pointer"],
  llama_get_memory: ["pointer", "pointer"],
  llama_memory_seq_cp: ["void", "pointer", "int", "int", "int", "int"],
  llama_memory_seq_rm: ["bool", "pointer", "int", "int", "int"],
  llama_state_seq_get_size: ["size", "pointer", "int"],
  llama_state_seq_get_data: ["size", "pointer", "bytes", "size", "int"],
  llama_state_seq_set_data: ["size", "pointer", "bytes", "size", "int"],

  llama_adapter_lora_init: ["maybe", "pointer", "text"],
  llama_adapter_lora_free: ["void", "pointer"],
  llama_set_adapters_lora: ["int", "pointer", "bytes", "size", "bytes"],
  llama_memory_clear: ["void", "pointer", "bool"],

  llama_batch_ext_init: ["pointer", "pointer"],
  llama_batch_ext_clear: ["void", "pointer"],
  llama_batch_ext_add_token: ["int", "pointer", "int", "int"],
  llama_batch_ext_set_pos: ["bool", "pointer", "int", "bytes"],
  llama_batch_ext_set_output_logits: ["bool", "pointer", "int", "bool"],
  llama_process: ["int", "pointer", "int", "pointer"],
  llama_synchronize: ["void", "pointer"],
  llama_get_logits_ith: ["maybe", "pointer", "int"],

  llama_sampler_chain_init: ["pointer", "chain"],
  llama_sampler_chain_add: ["void", "pointer", "pointer"],
  llama_sampler_init: ["pointer", "pointer", "maybe"],
  llama_set_sampler: ["bool", "pointer", "int", "pointer"],
} as const;

/** llama.cpp's C interface, as far as docot uses it. */
export type Library = Functions<typeof BASE & typeof GGML & typeof LLAMA> & { binaries: Binaries };

// A handle that is collected would unload its library.
const handles: LibraryHandle[] = [];
const opened = new Map<Backend, Library>();

function bind<S extends Signatures>(folder: string, name: string, signatures: S): Functions<S> {
  const file = libraryIn(folder, name);
  if (!file) throw new Error(`${folder} lacks the ${name} library`);
  const handle = koffi.load(file, { global: true });
  handles.push(handle);
  const bound = Object.entries(signatures).map(([symbol, [result, ...args]]) => {
    const types = args.map((type) => TYPES[type]);
    return [symbol, handle.func(symbol, TYPES[result], types)];
  });
  return Object.fromEntries(bound);
}

/** Loads one build of llama.cpp, but none of its backends. A process can hold only one build. */
export function openLibrary(backend: Backend): Library {
  const known = opened.get(backend);
  if (known) return known;
  const binaries = findBinaries(backend);
  if (!binaries) throw new Error(`no ${backend} build of it is installed`);
  const { folder } = binaries;
  const library = {
    ...bind(folder, "ggml-base", BASE),
    ...bind(folder, "ggml", GGML),
    ...bind(folder, "llama", LLAMA),
    binaries,
  };
  checkLayout("llama_model_params", library.llama_model_default_params());
  checkLayout("llama_context_params", library.llama_context_default_params());
  checkLayout("llama_model_quantize_params", library.llama_model_quantize_default_params());
  opened.set(backend, library);
  return library;
}
