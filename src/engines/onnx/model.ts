import { AutoModelForCausalLM, env, LogLevel, Tensor } from "@huggingface/transformers";
import { type Forward, KeyValues, type Shape } from "./key-values.js";
import type { ResolvedOnnx } from "./resolve.js";

export interface Model {
  forward: Forward;
  version: string;
}

interface Input {
  name: string;
  type: string;
  shape: (number | string)[];
}

const CACHE_INPUT = /^past_key_values\.\d+\.(key|value)$/;
const OTHER_INPUTS = ["input_ids", "attention_mask", "position_ids", "num_logits_to_keep"];

const integers = (rows: number[][]) =>
  new Tensor("int64", BigInt64Array.from(rows.flat(), BigInt), [rows.length, rows[0]?.length ?? 0]);

const numbersOf = ({ type }: Input) => (type === "float16" ? Uint16Array : Float32Array);

/** The graph's cache inputs. Any other state, such as a hybrid model's, cannot be cut by position. */
function cacheInputs(inputs: Input[]): Input[] {
  const cache = inputs.filter(({ name, shape }) => CACHE_INPUT.test(name) && shape.length === 4);
  const unknown = inputs.find((input) => !cache.includes(input) && !OTHER_INPUTS.includes(input.name));
  if (unknown) throw new Error(`docot cannot fill its input ${unknown.name}`);
  if (cache.length === 0) throw new Error("it was exported without past_key_values");
  return cache;
}

/** Some graphs leave the size of a head open, yet insist on the right one. */
function shapeOf(input: Input, headSize: number): Shape {
  const [, heads, , size] = input.shape;
  if (typeof heads !== "number") throw new Error(`its input ${input.name} has no fixed number of heads`);
  return { heads, width: (typeof size === "number" ? size : headSize) * numbersOf(input).BYTES_PER_ELEMENT };
}

function toTensors(past: KeyValues, inputs: Input[]): Record<string, Tensor> {
  const entries = inputs.map((input, index) => {
    const { heads, width } = past.shapes[index] as Shape;
    const { buffer, byteOffset, byteLength } = past.tensors[index] as Uint8Array;
    const Numbers = numbersOf(input);
    const data = new Numbers(buffer as ArrayBuffer, byteOffset, byteLength / Numbers.BYTES_PER_ELEMENT);
    const dims = [past.rows, heads, past.positions, width / Numbers.BYTES_PER_ELEMENT];
    return [input.name, new Tensor(input.type as Tensor["type"], data, dims)];
  });
  return Object.fromEntries(entries);
}

function fromTensors(tensors: Tensor[], shapes: Shape[], rows: number, positions: number): KeyValues {
  const arrays = tensors.map(({ data }) => data as Float32Array | Uint16Array);
  const bytes = arrays.map(({ buffer, byteOffset, byteLength }) => new Uint8Array(buffer, byteOffset, byteLength));
  if (shapes.some(({ heads, width }, index) => bytes[index]?.length !== rows * heads * positions * width))
    throw new Error("its cache does not hold one entry for each position");
  return new KeyValues(shapes, rows, positions, bytes);
}

function lastLogits(logits: Tensor): Float32Array[] {
  const [rows = 0, length = 0, size = 0] = logits.dims;
  const data = logits.to("float32").data as Float32Array;
  return Array.from({ length: rows }, (_, row) => data.subarray(0, (row + 1) * length * size).subarray(-size));
}

/** Loads an export from disk. Only its forward pass is used, so nothing in generation_config.json can sample. */
export async function loadModel(
  { folder, subfolder, dtype }: ResolvedOnnx,
  headSize: number,
  threads: number,
): Promise<Model> {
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
  const shapes = inputs.map((input) => shapeOf(input, headSize));

  const forward: Forward = async ({ tokens, positions, mask, past }) => {
    const outputs = await model.forward({
      input_ids: integers(tokens),
      position_ids: integers(positions),
      attention_mask: integers(mask),
      num_logits_to_keep: new Tensor("int64", [1n], []),
      past_key_values: toTensors(past ?? new KeyValues(shapes, tokens.length, 0), inputs),
    });
    const present = inputs.map(({ name }) => outputs[name.replace("past_key_values", "present")]);
    return {
      logits: lastLogits(outputs.logits),
      present: fromTensors(present, shapes, mask.length, mask[0]?.length ?? 0),
    };
  };
  const { versions } = env.backends.onnx;
  return { forward, version: `${versions?.node} (transformers.js ${env.version})` };
}
