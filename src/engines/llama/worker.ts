import { once } from "node:events";
import type { MessagePort } from "node:worker_threads";
import type { LlamaModelOptions } from "node-llama-cpp";
import type { StepReport, ToWorker } from "../local/messages.js";
import type { Backend } from "../local/native-config.js";
import { Batcher, type BatcherConfig } from "./batcher.js";
import { openRuntime } from "./runtime.js";
import { type ContextConfig, createSequences } from "./sequences.js";

export interface WorkerConfig {
  modelPath: string;
  backend: Backend;
  gpuLayers?: number;
  context: ContextConfig;
  batcher: BatcherConfig;
}

/** `refill` is the pool's answer to a step that finished a job. */
export type FromWorker = { type: "ready"; gpuLayers: number } | ({ type: "step" } & StepReport);

async function runBatcher(batcher: Batcher, port: MessagePort): Promise<void> {
  let stopped = false;
  let awaitingRefill = false;
  port.on("message", (message: ToWorker) => {
    if (message.type === "stop") stopped = true;
    else batcher.add(message.jobs);
    if (message.type === "jobs" && message.refill) awaitingRefill = false;
  });

  while (!stopped) {
    if (awaitingRefill || batcher.idle) {
      await once(port, "message");
      continue;
    }
    const report = await batcher.step();
    // A finished reply often leads to more requests on the same prefix. Waiting for them keeps that state at hand.
    awaitingRefill = report.finished.length > 0;
    port.postMessage({ type: "step", ...report } satisfies FromWorker);
  }
}

/** A worker's one task: load the model, and serve until told to stop. */
export default async function serve({ config, port }: { config: WorkerConfig; port: MessagePort }): Promise<void> {
  const { llama, loadModel } = await openRuntime(config.backend, config.context.threads);
  try {
    const model = await loadModel({
      modelPath: config.modelPath,
      gpuLayers:
        config.backend === "cpu"
          ? 0
          : (config.gpuLayers ?? { fitContext: { contextSize: config.context.context * config.context.slots } }),
      // Some vocabularies would drop the space before punctuation, and the reply would not be what the model wrote.
      metadataOverrides: { tokenizer: { ggml: { clean_spaces: false } } } as LlamaModelOptions["metadataOverrides"],
    });
    const batcher = new Batcher(await createSequences(model, config.context), config.batcher);
    port.postMessage({ type: "ready", gpuLayers: model.gpuLayers } satisfies FromWorker);
    await runBatcher(batcher, port);
  } finally {
    await llama.dispose();
  }
}
