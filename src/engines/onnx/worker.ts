import { once } from "node:events";
import type { MessagePort } from "node:worker_threads";
import type { ToWorker } from "../local/messages.js";
import { Batcher, type BatcherConfig, type Job } from "./batcher.js";
import type { Padding } from "./decode.js";
import { loadModel } from "./model.js";
import { choosePadding } from "./probe.js";
import type { ResolvedOnnx } from "./resolve.js";
import { replyReader } from "./vocabulary.js";

export interface WorkerConfig {
  model: ResolvedOnnx;
  threads: number;
  headSize: number;
  mayPad: boolean;
  /** The first worker finds it, and the others are told. */
  padding?: Padding;
  batcher: Omit<BatcherConfig, "padding">;
}

/** A worker's first message. All later ones are step reports. */
export interface Ready {
  padding: Padding;
  sequences: number;
  version: string;
}

async function runBatcher(batcher: Batcher, port: MessagePort): Promise<void> {
  const stop = new AbortController();
  port.on("message", (message: ToWorker) => {
    if (message.type === "stop") stop.abort();
    else batcher.add(message.jobs as Job[]);
  });
  while (!stop.signal.aborted) {
    if (batcher.idle) await once(port, "message");
    else port.postMessage(await batcher.step(stop.signal));
  }
}

/** A worker's one task: load the model, and serve until told to stop. */
export default async function serve({ config, port }: { config: WorkerConfig; port: MessagePort }): Promise<void> {
  const { forward, version, dispose } = await loadModel(config.model, config.headSize, config.threads);
  try {
    const padding = config.padding ?? (await choosePadding(forward, config.mayPad));
    const sequences = padding === "none" ? 1 : config.batcher.sequences;
    const batcher = new Batcher(forward, replyReader(config.model.folder), { ...config.batcher, padding, sequences });
    port.postMessage({ padding, sequences, version } satisfies Ready);
    await runBatcher(batcher, port);
  } finally {
    await dispose();
  }
}
