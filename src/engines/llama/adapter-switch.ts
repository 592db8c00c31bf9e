import type { Job } from "../local/messages.js";
import type { Stepper } from "../local/process/serve.js";
import { Batcher, type BatcherConfig } from "./batcher.js";
import type { Library, Pointer } from "./binding/library.js";
import type { ModelRunner } from "./runner.js";
import { Vocabulary } from "./vocabulary.js";

/**
 * A worker's batcher, which starts afresh whenever jobs name another adapter. They do so only once all earlier jobs
 * have been answered.
 */
export function adapterSwitch(library: Library, model: Pointer, runner: ModelRunner, config: BatcherConfig): Stepper {
  const vocabulary = new Vocabulary(library, model);
  let batcher = new Batcher(runner, vocabulary, config);
  let current: { path: string; handle: Pointer } | undefined;
  let answeredBefore = 0;

  function switchTo(adapter: Job["adapter"]): void {
    runner.setAdapter(undefined);
    if (current) library.llama_adapter_lora_free(current.handle);
    current = undefined;
    if (adapter) {
      const handle = library.llama_adapter_lora_init(model, adapter.path);
      if (!handle) throw new Error(`llama.cpp cannot load the adapter ${adapter.path}`);
      runner.setAdapter(handle);
      current = { path: adapter.path, handle };
    }
    const isEnd = (token: number) => token === adapter?.endToken || vocabulary.isEnd(token);
    batcher = new Batcher(runner, { piece: (token) => vocabulary.piece(token), isEnd }, config);
  }

  return {
    get idle() {
      return batcher.idle;
    },
    add(jobs, answered) {
      if (jobs[0] && jobs[0].adapter?.path !== current?.path) {
        switchTo(jobs[0].adapter);
        answeredBefore = answered;
      }
      batcher.add(jobs, answered - answeredBefore);
    },
    step: () => batcher.step(),
  };
}
