import { AutoModelForCausalLM, env, LogLevel, Tensor } from "@huggingface/transformers";
import { type Forward, KeyValues, type Shape } from "./key-values.js";
import type { ResolvedOnnx } from "./resolve.js";

export interface Model {
  forward: Forward;
  version: string;
  dispose(): Promise<unknown>;
}

interface Input {
  name: string;
  type: string;
  shape: (number | string)[];
}

const CACHE_INPUT = /^past_key_values\.\d+\.(key|value)$/;
const OTHER_INPUTS = ["input_ids", "attention_mask", "position_ids", "num_logits_to_keep", "use_cache_branch"];

const integers = (rows: number[][]) =>
  new Tensor("int64", BigInt64Array.from(rows.flat(), BigInt), [rows.length, rows[0]?.length ?? 0]);

/** The graph's cache inputs. Any other state, such as a hybrid model's, cannot be cut by position. */
function cacheInputs(inputs: Input[]): Input[] {
  const cache = inputs.filter(({ name, shape }) => CACHE_INPUT.test(name) && shape.length === 4);
  const unknown = inputs.find((input) => !cache.includes(input) && !OTHER_INPUTS.includes(input.name));
  if (unknown) throw new Error(`docot cannot fill its input ${unknown.name}`);
  if (cache.length === 0) throw new Error("it was exported without past_key_values");
  return cache;
}

function toTensors(past: KeyValues, inputs: Input[]): Record<string, Tensor> {
  const entries = inputs.map(({ name, type }, index) => {
    const { heads, width } = past.shapes[index] as Shape;
    const { buffer, byteOffset, byteLength } = past.tensors[index] as Uint8Array;
    const Numbers = type === "float16" ? Uint16Array : Float32Array;
    const data = new Numbers(buffer as ArrayBuffer, byteOffset, byteLength / Numbers.BYTES_PER_ELEMENT);
    const dims = [past.rows, heads, past.positions, width / Numbers.BYTES_PER_ELEMENT];
    return [name, new Tensor(type as Tensor["type"], data, dims)];
  });
  return Object.fromEntries(entries);
}

function fromTensors(tensors: Tensor[], rows: number, positions: number): KeyValues {
  if (tensors.some(({ dims }) => dims[0] !== rows || dims[2] !== positions))
    throw new Error("the export's cache does not hold one entry for each position");
  const arrays = tensors.map(({ data }) => data as Float32Array | Uint16Array);
  const bytes = arrays.map(({ buffer, byteOffset, byteLength }) => new Uint8Array(buffer, byteOffset, byteLength));
  const shapes = tensors.map(({ dims: [, heads = 1] }, index) => ({
    heads,
    width: (bytes[index] as Uint8Array).length / (rows * heads * positions),
  }));
  return new KeyValues(shapes, rows, positions, bytes);
}

function lastLogits(logits: Tensor): Float32Array[] {
  const [rows = 0, length = 0, size = 0] = logits.dims;
  const data = logits.to("float32").data as Float32Array;
  return Array.from({ length: rows }, (_, row) => data.subarray(0, (row + 1) * length * size).subarray(-size));
}

/** Loads an export from disk. Only its forward pass is used, so nothing in generation_config.json can sample. */
export async function loadModel({ folder, subfolder, dtype }: ResolvedOnnx, threads: number): Promise<Model> {
  env.allowRemoteModels = false;
  env.useFSCache = false;
  env.useWasmCache = false;
  // A failed pass would print all its tensors.
  env.logLevel = LogLevel.NONE;
  const model = await AutoModelForCausalLM.from_pretrained(folder, {
    subfolder,
    dtype,
    device: "cpu",
    local_files_only: true,
    // ONNX Runtime finds external data by itself, beside the graph.
    use_external_data_format: false,
    session_options: { intraOpNumThreads: threads, interOpNumThreads: 1 },
  });
  const inputs = cacheInputs(model.sessions.model.inputMetadata);

  const forward: Forward = async ({ tokens, positions, mask, past }) => {
    const outputs = await model.forward({
      input_ids: integers(tokens),
      position_ids: integers(positions),
      attention_mask: integers(mask),
      num_logits_to_keep: new Tensor("int64", [1n], []),
      past_key_values: past && toTensors(past, inputs),
    });
    const present = inputs.map(({ name }) => outputs[name.replace("past_key_values", "present")]);
    return { logits: lastLogits(outputs.logits), present: fromTensors(present, mask.length, mask[0]?.length ?? 0) };
  };
  const { versions } = env.backends.onnx;
  return { forward, version: `${versions?.node} (transformers.js ${env.version})`, dispose: () => model.dispose() };
}
