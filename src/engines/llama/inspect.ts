import { GgmlType, GgufFileType, type Llama, type LlamaModel } from "node-llama-cpp";
import { availableCores, availableMemory } from "../../machine.js";
import type { NativeConfig } from "../local/native-config.js";
import type { Resources } from "../local/settings.js";
import { type PassRule, passRule } from "./passes.js";

export interface Inspection {
  resources: Resources;
  rule: PassRule;
  quantisation: string | undefined;
  canRewind: boolean;
  /** A saved sliding-window state lacks its older cells, so it cannot be rewound to an earlier prefix. */
  canReuse: boolean;
}

const cpuFeaturesOf = (llama: Llama) =>
  [...llama.systemInfo.matchAll(/(\w+) = 1/g)].map(([, feature]) => feature).join(" ");

/** The CPU's instruction sets or the GPU's name: they choose the kernels. */
export const deviceOf = async (llama: Llama) =>
  llama.gpu ? (await llama.getGpuDeviceNames()).join(", ") : cpuFeaturesOf(llama);

/** What the engine must know about a model and this machine before any weights are loaded. */
export async function inspect(llama: Llama, model: LlamaModel, config: NativeConfig): Promise<Inspection> {
  const gpu = llama.gpu !== false;
  const insights = model.fileInsights;
  const cpuFeatures = cpuFeaturesOf(llama);
  const matrices = (model.fileInfo.fullTensorInfo ?? []).filter((tensor) => tensor.dimensions.length > 1);
  const matrixTypes = matrices.map((tensor) => GgmlType[tensor.ggmlType] ?? "unknown");
  const rule = passRule({ gpu, arch: process.arch, cpuFeatures, matrixTypes });

  const sampleContext = 4096;
  const { cpuRam: cacheBytes } = insights.estimateContextResourceRequirements({
    contextSize: sampleContext,
    modelGpuLayers: 0,
    sequences: 1,
    includeGraphOverhead: false,
    swaFullCache: true,
    kvCacheKeyType: GgmlType[config.cacheType],
    kvCacheValueType: GgmlType[config.cacheType],
  });
  const canRewind = !insights.isHybrid && !insights.isRecurrent;

  return {
    resources: {
      gpu,
      cores: Math.min(availableCores(), llama.cpuMathCores),
      memory: gpu ? (await llama.getVramState()).free : availableMemory(),
      weightBytes: insights.modelSize,
      tokenBytes: cacheBytes / sampleContext,
      trainedContext: insights.trainContextSize ?? config.context,
      decodeRows: rule.decode,
    },
    rule,
    quantisation: GgufFileType[model.fileInfo.metadata.general.file_type ?? -1]?.replace(/^(MOSTLY|ALL)_/, ""),
    canRewind,
    canReuse: canRewind && !insights.swaSize,
  };
}
