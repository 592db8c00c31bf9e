import { type Run, workerTask } from "../local/host/serve.js";
import { Batcher, type BatcherConfig } from "./batcher.js";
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
  batcher: Omit<BatcherConfig, "padding">;
}

const calls = (run: Run) => ({
  async start(config: WorkerConfig, knownPadding?: Padding) {
    const { forward, version } = await loadModel(config.model, config.headSize, config.threads);
    const padding = knownPadding ?? (await choosePadding(forward, config.mayPad));
    const sequences = padding === "none" ? 1 : config.batcher.sequences;
    const batcher = new Batcher(forward, replyReader(config.model.folder), { ...config.batcher, padding, sequences });
    run(batcher, { waitsForRefill: false });
    return { padding, sequences, version };
  },
});

export type OnnxCalls = ReturnType<typeof calls>;
export default workerTask(calls);
