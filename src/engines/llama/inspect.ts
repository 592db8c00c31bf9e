// What the engine must know about a model before it chooses settings. No weights are read and no cache is allocated.
import { GGMLFileQuantizationType } from "@huggingface/gguf";
import koffi from "koffi";
import { ggufParts } from "../models/gguf-check.js";
import type { Library, Pointer } from "./binding/library.js";
import { type ContextConfig, createContext, type Log, loadModel, withLog } from "./binding/load.js";
import { pickingBytes } from "./device/rows.js";

export interface ModelFacts {
  weightBytes: number;
  /** The weights of each layer that a GPU can take, in the order in which it takes them: the output, then the last block. */
  layerBytes: number[];
  /** Cache bytes for one token in F16. */
  tokenBytes: number;
  /** The recurrent state of one sequence. */
  stateBytes: number;
  /** Which of `layerBytes` hold those tokens, and which that state. Default: all blocks. */
  attentionLayers?: number[];
  recurrentLayers?: number[];
  trainedContext?: number;
  matrixTypes: string[];
  templateSource?: string;
  quantisation?: string;
  /** Hybrid and recurrent models cannot drop the end of their state. */
  canRewind: boolean;
  /** The tokens that some layers look back at most, or 0. */
  slidingWindow: number;
  experts: boolean;
  architecture?: string;
  headSize?: number;
}

const MIB = 2 ** 20;
const NO_MMAP = 0;
// The log rounds to a hundredth of a MiB, so the cache that is measured is a large one.
const PROBE: ContextConfig = {
  shared: false,
  cells: 65_536,
  sequenceIds: 1,
  batchSize: 8,
  threads: 1,
  gpuLayers: 0,
  flashAttention: true,
  cacheType: "F16",
};

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
// The C interface tells no sizes, so they are read from the log.
const sizesIn = ({ text }: Log, line: RegExp) => [...text.matchAll(line)].map(([, mib]) => Number(mib) * MIB);
const bytesIn = (log: Log, line: RegExp) => sum(sizesIn(log, line));

function tensorsOf(library: Library, file: string) {
  const gguf = library.gguf_init_from_file(file, { no_alloc: true, ctx: null });
  if (!gguf) throw new Error(`${file} cannot be read`);
  const tensors = Array.from({ length: library.gguf_get_n_tensors(gguf) }, (_, index) => ({
    name: library.gguf_get_tensor_name(gguf, index) ?? "",
    type: (library.ggml_type_name(library.gguf_get_tensor_type(gguf, index)) ?? "").toUpperCase(),
    isMatrix: koffi.decode(library.gguf_get_tensor_ne(gguf, index), 8, "int64_t") > 1,
    bytes: library.gguf_get_tensor_size(gguf, index),
  }));
  library.gguf_free(gguf);
  return tensors;
}

function simulate<T>(library: Library, path: string, config: ContextConfig, read: (model: Pointer, log: Log) => T): T {
  return withLog(library, (log) => {
    const model = loadModel(library, path, { n_gpu_layers: config.gpuLayers, no_alloc: true, load_mode: NO_MMAP }, log);
    try {
      library.llama_free(createContext(library, model, config, log));
      return read(model, log);
    } finally {
      library.llama_model_free(model);
    }
  });
}

export function inspectModel(library: Library, path: string): ModelFacts {
  return simulate(library, path, PROBE, (model, log) => {
    const tensors = ggufParts(path).flatMap((file) => tensorsOf(library, file));
    const bytesOf = (prefix: string) => sum(tensors.map(({ name, bytes }) => (name.startsWith(prefix) ? bytes : 0)));
    const meta = (key: string) => {
      const value = Buffer.alloc(64);
      const length = library.llama_model_meta_val_str(model, key, value, value.length);
      return length > 0 ? value.toString("utf8", 0, length) : undefined;
    };
    const [fileType, architecture] = [meta("general.file_type"), meta("general.architecture")];
    const count = (key: string) => Number(meta(`${architecture}.${key}`));
    // With those that predict further tokens, which llama.cpp counts among the layers that a GPU takes.
    const blocks = Array.from({ length: count("block_count") }, (_, block) => bytesOf(`blk.${block}.`));
    const layersIn = (line: RegExp) => [...log.text.matchAll(line)].map(([, block]) => blocks.length - Number(block));
    return {
      weightBytes: bytesOf(""),
      layerBytes: [bytesOf("output.") || bytesOf("token_embd."), ...blocks.reverse()],
      tokenBytes: bytesIn(log, /^llama_kv_cache\w*: size = +([\d.]+) MiB/gm) / PROBE.cells,
      stateBytes: bytesIn(log, /^llama_memory_recurrent\w*: size = +([\d.]+) MiB/gm),
      attentionLayers: layersIn(/^llama_kv_cache\w*: layer +(\d+): dev/gm),
      recurrentLayers: layersIn(/^llama_memory_recurrent\w*, layer +(\d+): dev/gm),
      trainedContext: library.llama_model_n_ctx_train(model) || undefined,
      matrixTypes: [...new Set(tensors.filter(({ isMatrix }) => isMatrix).map(({ type }) => type))],
      templateSource: library.llama_model_chat_template(model, null) ?? undefined,
      quantisation: fileType && GGMLFileQuantizationType[Number(fileType)],
      canRewind: !library.llama_model_is_hybrid(model) && !library.llama_model_is_recurrent(model),
      slidingWindow: library.llama_model_n_swa(model),
      experts: tensors.some(({ name }) => name.includes("_exps")),
      architecture,
      headSize: count("attention.key_length") || count("embedding_length") / count("attention.head_count") || undefined,
    };
  });
}

export interface Passes {
  /** The most that they need on any one GPU, besides weights and cache. */
  bytes: number;
  /** Each sequence would attend to the whole shared cache under a mask, as on Vulkan, and on CUDA before Turing. */
  attendToAll: boolean;
}

/** What llama.cpp would make of passes with this very batch size and cache. */
export const measurePasses = (library: Library, path: string, config: ContextConfig): Passes =>
  simulate(library, path, config, (model, log) => {
    const tokens = library.llama_vocab_n_tokens(library.llama_model_get_vocab(model));
    const graphs = sizesIn(log, /^sched_reserve: +(?!CPU|BLAS|\w+_Host)\S+ compute buffer size = +([\d.]+) MiB/gm);
    return {
      bytes: Math.max(0, ...graphs) + pickingBytes(config.sequenceIds, tokens),
      attendToAll: log.text.includes("K/V rows not supported"),
    };
  });
