import { DocotError } from "../../../base/errors.js";
import { interleavesHeads, textTensorName, unwrapped } from "../convert/config.js";
import type { OutputTensor } from "../convert/gguf-writer.js";
import { canEncode, encode } from "../convert/quantise.js";
import { readValues, type SourceTensor, valueCount } from "../convert/safetensors.js";
import { interleaveHalves } from "../convert/tensors.js";
import type { GgufHeader } from "../gguf-check.js";
import { trainedAdapters } from "../layout.js";
import { type AdapterConfig, cannotAdapt, loraOf } from "./config.js";

/** A state dict that is saved without PEFT's help has the adapter's name before "weight". */
const TENSOR = /^(.+)\.lora_([AB])(?:\.([^.]+))?\.weight$/;
const IN_LAYER = /^model\.layers\.(\d+)\.(?:self_attn\.([qkvo])|mlp\.(gate|up|down))_proj$/;

/** The weight in llama.cpp that a module of transformers has. */
function weightOf(module: string): string | undefined {
  const [, layer, attention, feedForward] = textTensorName(module)?.match(IN_LAYER) ?? [];
  if (layer === undefined) return undefined;
  return `blk.${layer}.${feedForward ? `ffn_${feedForward}` : `attn_${attention === "o" ? "output" : attention}`}.weight`;
}

/** Some architectures have their queries and keys reordered head by head. Any other weight is left whole. */
function reorderedHeads(weight: string, { metadata }: GgufHeader): number | undefined {
  const architecture = String(metadata.get("general.architecture"));
  if (!interleavesHeads(architecture)) return undefined;
  const heads = Number(metadata.get(`${architecture}.attention.head_count`));
  if (weight.includes(".attn_q.")) return heads;
  if (!weight.includes(".attn_k.")) return undefined;
  return Number(metadata.get(`${architecture}.attention.head_count_kv`) ?? heads);
}

function outputTensor(name: string, source: SourceTensor, scale: number, heads?: number): OutputTensor {
  async function* data() {
    for await (const read of readValues(source, valueCount(source.shape) / (heads ?? 1))) {
      const values = read.map((value) => value * scale);
      if (!canEncode("F32", values))
        throw new DocotError(
          `${source.name} in ${source.file} has values that are not numbers.`,
          "Check that training did not diverge.",
        );
      yield encode("F32", heads ? interleaveHalves(values, source.shape[1] as number) : values);
    }
  }
  return { name, shape: source.shape, type: "F32", data };
}

/** Those of the language model, and of the one adapter that was trained. */
function trainedTensors(place: string, sources: SourceTensor[]) {
  const all = sources.flatMap((source) => {
    const name = unwrapped(source.name).replace(/^base_model\.model\./, "");
    const [, module = "", half, adapter = "default"] = name.match(TENSOR) ?? [];
    return textTensorName(name) ? { source, module, half, adapter } : [];
  });
  const names = [...new Set(all.map(({ adapter }) => adapter))];
  const trained = names.length > 1 ? trainedAdapters(names) : names;
  if (names.length > 1 && trained.length !== 1)
    throw new DocotError(
      `${place} holds several adapters in one file: ${names.join(", ")}.`,
      "Save the one to test with PEFT's save_pretrained.",
    );
  return all.filter(({ adapter }) => adapter === trained[0]);
}

/** llama.cpp has one alpha for a whole adapter, so each module's scale is multiplied into its B. */
export function adapterTensors(
  place: string,
  sources: SourceTensor[],
  config: AdapterConfig,
  base: GgufHeader,
): OutputTensor[] {
  return trainedTensors(place, sources).map(({ source, module, half }) => {
    const weight = weightOf(module);
    if (!weight) {
      const what = /embed_tokens|lm_head/.test(source.name)
        ? "it changes the embeddings or the output layer, as new tokens need"
        : "it holds more than LoRA matrices for the attention and feed-forward layers";
      throw cannotAdapt(place, `${what} (${source.name})`);
    }
    const { rank, scale } = loraOf(config, module);
    if (source.shape.length !== 2 || source.shape[half === "A" ? 0 : 1] !== rank)
      throw new DocotError(
        `In ${place}, ${source.name} has the shape [${source.shape}], but the config gives it rank ${rank}.`,
        "Save the adapter again with PEFT.",
      );
    return half === "A"
      ? outputTensor(`${weight}.lora_a`, source, 1)
      : outputTensor(`${weight}.lora_b`, source, scale, reorderedHeads(weight, base));
  });
}
