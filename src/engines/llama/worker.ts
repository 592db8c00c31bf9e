import { GgufInsights, type Llama, type LlamaModel, type LlamaModelOptions, readGgufFileInfo } from "node-llama-cpp";
import { type Run, workerTask } from "../local/host/serve.js";
import type { Backend } from "../local/native-config.js";
import { openInHost } from "./addon.js";
import { Batcher, type BatcherConfig } from "./batcher.js";
import { type Demand, inspectHardware, inspectModel, layersThatFit } from "./inspect.js";
import { openLlama } from "./runtime.js";
import { type ContextConfig, createSequences } from "./sequences.js";
import { Vocabulary } from "./vocabulary.js";

export interface WorkerConfig {
  context: ContextConfig;
  batcher: BatcherConfig;
}

// Some vocabularies would drop the space before punctuation, and the reply would not be what the model wrote.
const metadataOverrides = { tokenizer: { ggml: { clean_spaces: false } } } as LlamaModelOptions["metadataOverrides"];

/** `open` comes first, and `load` before `vocabulary` and `start`. */
function calls(run: Run) {
  let llama: Llama;
  let model: LlamaModel;
  let insights: GgufInsights | undefined;

  async function insightsOf(modelPath: string): Promise<GgufInsights> {
    insights ??= await GgufInsights.from(await readGgufFileInfo(modelPath, { sourceType: "filesystem" }), llama);
    return insights;
  }

  return {
    /** Makes a thread import the library ahead of time. */
    wake() {},

    async open(backend: Backend | "auto", knownToWork: boolean) {
      const [opened, addon] = await openInHost(knownToWork, () => openLlama(backend));
      llama = opened;
      return { ...(await inspectHardware(llama)), addon };
    },

    inspect: async (modelPath: string) => inspectModel(await insightsOf(modelPath)),
    fit: async (modelPath: string, demand: Demand) => layersThatFit(llama, await insightsOf(modelPath), demand),

    async load(modelPath: string, gpuLayers: number) {
      model = await llama.loadModel({ modelPath, gpuLayers, metadataOverrides });
      insights = model.fileInsights;
      return model.gpuLayers;
    },

    unload: () => model.dispose(),

    vocabulary() {
      const { template, facts } = new Vocabulary(model);
      return { template, facts };
    },

    /** Gives the bytes of VRAM in use. */
    async start({ context, batcher }: WorkerConfig) {
      llama.maxThreads = context.threads;
      // A finished reply often leads to more requests on the same prefix. Waiting for them keeps that state at hand.
      run(new Batcher(await createSequences(model, context), batcher), { waitsForRefill: true });
      return (await llama.getLlamaMemoryUsage()).gpuVram;
    },
  };
}

export type LlamaCalls = ReturnType<typeof calls>;
export default workerTask(calls);
