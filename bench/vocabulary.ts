import { openLlama } from "../src/engines/llama/runtime.js";
import { Vocabulary } from "../src/engines/llama/vocabulary.js";

export async function openVocabulary(modelPath: string): Promise<Vocabulary> {
  const llama = await openLlama("cpu");
  return new Vocabulary(await llama.loadModel({ modelPath, vocabOnly: true }));
}
