import { serving } from "../local/process/serve.js";
import { Batcher, type BatcherConfig } from "./batcher.js";
import { choosePadding, type Padding } from "./decode.js";
import { loadModel } from "./model.js";
import type { ResolvedOnnx } from "./resolve.js";
import { replyReader } from "./vocabulary.js";

export interface WorkerConfig {
  model: ResolvedOnnx;
  threads: number;
  headSize: number;
  mayPad: boolean;
  /** If another worker has found it. */
  padding?: Padding;
  batcher: Omit<BatcherConfig, "padding">;
}

export const serve = serving(async (config: WorkerConfig) => {
  const { forward, version } = await loadModel(config.model, config.headSize, config.threads);
  const padding = config.padding ?? (await choosePadding(forward, config.mayPad));
  const sequences = padding === "none" ? 1 : config.batcher.sequences;
  const batcher = new Batcher(forward, replyReader(config.model.folder), { ...config.batcher, padding, sequences });
  return { batcher, ready: { padding, sequences, version } };
});

// The pool loads a script's default export when it starts a thread.
export default serve;

export type OnnxTasks = { serve: typeof serve };
