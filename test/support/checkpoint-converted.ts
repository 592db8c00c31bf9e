import { join } from "node:path";
import { gguf } from "@huggingface/gguf";
import { onTestFinished } from "vitest";
import { openVocabulary } from "../../src/engines/llama/vocabulary.js";
import { convertCheckpoint } from "../../src/engines/models/convert/convert.js";
import { writeFamily } from "./checkpoint-family.js";
import { temporaryFolder } from "./folders.js";

export async function convertFamily(name, options = {}) {
  const folder = temporaryFolder();
  const checkpoint = writeFamily(folder, name, options);
  const path = join(folder, "out.gguf");
  const notices = [];
  const onEvent = (event) => event.type === "notice" && notices.push(event.message);
  await convertCheckpoint(folder, "F16", path, { onEvent });
  const { vocabulary, close } = openVocabulary(path);
  onTestFinished(close);
  const readMetadata = async () => (await gguf(path, { allowLocalFile: true })).metadata;
  return { ...checkpoint, path, notices, readMetadata, vocabulary };
}
