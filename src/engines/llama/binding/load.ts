import koffi from "koffi";
import type { NativeConfig } from "../../local/native-config.js";
import { hookFor, type KernelsInUse } from "../kernels/hook.js";
import { TENSOR_TYPES } from "./graph.js";
import type { Library, Pointer } from "./library.js";
import type { ModelParams } from "./structs.js";

export interface ContextConfig extends Pick<NativeConfig, "flashAttention" | "cacheType" | "batchSize"> {
  /** One cache for all sequences, or one for each. */
  shared: boolean;
  /** The tokens that the caches hold together. */
  cells: number;
  sequenceIds: number;
  threads: number;
  gpuLayers: number;
  /** How many of them each GPU takes. Default: by its free memory. */
  split?: number[];
  /** Without them, all is left to llama.cpp. */
  kernels?: KernelsInUse;
}

const MOST_DEVICES = 16;

export const tensorSplit = ({ split }: ContextConfig) =>
  split ? Float32Array.from({ length: MOST_DEVICES }, (_, device) => split[device] ?? 0) : null;

export function loadModel(library: Library, path: string, params: Partial<ModelParams>, log?: Log): Pointer {
  const model = library.llama_model_load_from_file(path, { ...library.llama_model_default_params(), ...params });
  if (!model) throw new Error(log?.firstError ?? "the model cannot be read");
  return model;
}

export function createContext(library: Library, model: Pointer, config: ContextConfig, log?: Log): Pointer {
  const context = library.llama_init_from_model(model, {
    ...library.llama_context_default_params(),
    n_ctx: config.cells,
    // The library would split a larger batch into passes of its own choosing.
    n_batch: config.batchSize,
    n_ubatch: config.batchSize,
    n_seq_max: config.sequenceIds,
    n_outputs_max: config.sequenceIds,
    n_threads: config.threads,
    n_threads_batch: config.threads,
    flash_attn_type: Number(config.flashAttention),
    type_k: TENSOR_TYPES[config.cacheType],
    type_v: TENSOR_TYPES[config.cacheType],
    kv_unified: config.shared,
    op_offload: config.gpuLayers > 0,
    ...(config.kernels && hookFor(library, config.kernels)),
  });
  if (!context) throw new Error(log?.firstError ?? "its KV cache cannot be made");
  return context;
}

const ERROR_LEVEL = 4;
const CALLBACK = koffi.pointer(koffi.proto("void", ["int", "const char *", "void *"]));

export interface Log {
  text: string;
  /** The first error names the cause; those after it only say that something failed. */
  firstError?: string;
}

/**
 * Keeps what llama.cpp logs during `work` from reaching stderr. The logger belongs to the whole process, so no other
 * thread may use llama.cpp meanwhile.
 */
export function withLog<T>(library: Library, work: (log: Log) => T): T {
  const log: Log = { text: "" };
  const callback = koffi.register((level: number, text: string) => {
    log.text += text;
    if (level === ERROR_LEVEL) log.firstError ??= text.trim();
  }, CALLBACK);
  const [logger, loggerData] = [new BigUint64Array(1), new BigUint64Array(1)];
  library.llama_log_get(logger, loggerData);
  library.llama_log_set(callback, null);
  try {
    return work(log);
  } finally {
    library.llama_log_set(logger[0] || null, loggerData[0] || null);
    koffi.unregister(callback);
  }
}
