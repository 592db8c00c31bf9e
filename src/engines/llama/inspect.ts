import {
  GgmlType,
  GgufFileType,
  type GgufInsights,
  getModuleVersion,
  InsufficientMemoryError,
  type Llama,
} from "node-llama-cpp";
import type { Backend, NativeConfig } from "../local/native-config.js";

/** What one process sees. */
export interface Hardware {
  version: string;
  backend: Backend;
  gpus: string[];
  /** Over all of them. */
  freeVram: number;
  /** How much of their memory is the machine's own. */
  unifiedVram: number;
  /** The CPU's instruction sets, which choose its kernels. */
  cpuFeatures: string;
  mathCores: number;
}

/** What the engine must know about a model before it chooses settings. */
export interface ModelFacts {
  weightBytes: number;
  layers: number;
  /** Cache bytes for one token of one sequence. */
  tokenBytes: Record<NativeConfig["cacheType"], number>;
  trainedContext?: number;
  matrixTypes: string[];
  templateSource?: string;
  quantisation?: string;
  canRewind: boolean;
  /** A saved sliding-window state lacks its older cells, so it cannot be rewound to an earlier prefix. */
  canReuse: boolean;
}

export async function inspectHardware(llama: Llama): Promise<Hardware> {
  const { free, unifiedSize } = await llama.getVramState();
  return {
    version: `${llama.llamaCppRelease.release} (node-llama-cpp ${await getModuleVersion()})`,
    backend: llama.gpu || "cpu",
    gpus: await llama.getGpuDeviceNames(),
    freeVram: free,
    unifiedVram: unifiedSize,
    cpuFeatures: [...llama.systemInfo.matchAll(/(\w+) = 1/g)].map(([, feature]) => feature).join(" "),
    mathCores: llama.cpuMathCores,
  };
}

function tokenBytes(insights: GgufInsights, cacheType: GgmlType): number {
  const contextSize = 4096;
  const { cpuRam } = insights.estimateContextResourceRequirements({
    contextSize,
    modelGpuLayers: 0,
    sequences: 1,
    includeGraphOverhead: false,
    swaFullCache: true,
    kvCacheKeyType: cacheType,
    kvCacheValueType: cacheType,
  });
  return cpuRam / contextSize;
}

export function inspectModel(insights: GgufInsights): ModelFacts {
  const { metadata, fullTensorInfo = [] } = insights.ggufFileInfo;
  const matrices = fullTensorInfo.filter((tensor) => tensor.dimensions.length > 1);
  const canRewind = !insights.isHybrid && !insights.isRecurrent;
  return {
    weightBytes: insights.modelSize,
    layers: insights.totalLayers,
    tokenBytes: {
      F16: tokenBytes(insights, GgmlType.F16),
      F32: tokenBytes(insights, GgmlType.F32),
      Q8_0: tokenBytes(insights, GgmlType.Q8_0),
    },
    trainedContext: insights.trainContextSize,
    matrixTypes: [...new Set(matrices.map((tensor) => GgmlType[tensor.ggmlType] ?? "unknown"))],
    templateSource: metadata.tokenizer?.chat_template,
    quantisation: GgufFileType[metadata.general.file_type ?? -1]?.replace(/^(MOSTLY|ALL)_/, ""),
    canRewind,
    canReuse: canRewind && !insights.swaSize,
  };
}

/** The most layers that fit on this process's GPUs beside a cache, if each of `workers` has its own copy of both. */
export async function layersThatFit(
  llama: Llama,
  insights: GgufInsights,
  { workers, cacheTokens, flashAttention, cacheType }: Demand,
): Promise<number> {
  const vram = await llama.getVramState();
  try {
    const { gpuLayers } = await insights.configurationResolver.resolveModelGpuLayersV2(
      { fitContext: { contextSize: cacheTokens } },
      {
        getVramState: async () => ({ ...vram, free: vram.free / workers }),
        defaultContextFlashAttention: flashAttention,
        defaultContextKvCacheKeyType: GgmlType[cacheType],
        defaultContextKvCacheValueType: GgmlType[cacheType],
        defaultContextSwaFullCache: true,
      },
    );
    return gpuLayers;
  } catch (error) {
    if (error instanceof InsufficientMemoryError) return 0;
    throw error;
  }
}

export interface Demand extends Pick<NativeConfig, "flashAttention" | "cacheType"> {
  workers: number;
  cacheTokens: number;
}
