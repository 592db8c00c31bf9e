import { openLlama } from "../dist/engines/llama/runtime.js";
import { Vocabulary } from "../dist/engines/llama/vocabulary.js";

export async function openVocabulary(modelPath) {
  const llama = await openLlama("cpu");
  return new Vocabulary(await llama.loadModel({ modelPath, vocabOnly: true }));
}
