import { join } from "node:path";
import { gguf } from "@huggingface/gguf";
import type { LlamaModel } from "node-llama-cpp";
import { afterAll, beforeAll, onTestFinished, vi } from "vitest";
import * as runtimes from "../../src/engines/llama/runtime.js";
import { Vocabulary } from "../../src/engines/llama/vocabulary.js";
import { convertCheckpoint } from "../../src/engines/models/convert/convert.js";
import { writeFamily } from "./checkpoint-family.js";
import { temporaryFolder } from "./folders.js";

/** Starts llama.cpp once for a whole test file, where each conversion would start its own. */
export function shareRuntime() {
  let shared: runtimes.Runtime;
  beforeAll(async () => {
    shared = await runtimes.openRuntime("cpu");
    vi.spyOn(runtimes, "openRuntime").mockImplementation(async () => {
      let model: LlamaModel | undefined;
      async function loadModel(options) {
        model = await shared.loadModel(options);
        return model;
      }
      return { loadModel, llama: { dispose: async () => model?.dispose() } } as runtimes.Runtime;
    });
  }, 60_000);
  afterAll(() => shared.llama.dispose());
}

export async function convertFamily(name, options = {}) {
  const folder = temporaryFolder();
  const checkpoint = writeFamily(folder, name, options);
  const modelPath = join(folder, "out.gguf");
  const notices = [];
  const onEvent = (event) => event.type === "notice" && notices.push(event.message);
  await convertCheckpoint(folder, "F16", modelPath, { onEvent });
  const model = await (await runtimes.openRuntime("cpu")).loadModel({ modelPath });
  onTestFinished(() => model.dispose());
  const readMetadata = async () => (await gguf(modelPath, { allowLocalFile: true })).metadata;
  return { ...checkpoint, model, notices, readMetadata, vocabulary: new Vocabulary(model) };
}
