import { join } from "node:path";
import { expect, test } from "vitest";
import { real, writeGguf } from "../../../src/engines/models/convert/gguf-writer.js";
import { recommendedSampling } from "../../../src/engines/models/recommended.js";
import { parseModelReference } from "../../../src/engines/models/reference.js";
import { writeFiles } from "../../support/checkpoint-files.js";
import { temporaryFolder } from "../../support/folders.js";

const recommendedBy = (path) => recommendedSampling(parseModelReference(path), {});
function folderOf(files) {
  const folder = temporaryFolder();
  writeFiles(folder, files);
  return folder;
}
const checkpoint = (config) => folderOf({ "model.safetensors": "", "generation_config.json": config });

test.each([
  [
    { do_sample: true, temperature: 0.6, top_p: 0.95, top_k: 20 },
    { temperature: 0.6, topP: 0.95, topK: 20 },
  ],
  [{ temperature: 1, top_p: 1, top_k: 0 }, { temperature: 1 }],
  [{ do_sample: false, temperature: 1 }, undefined],
  [{ eos_token_id: 2 }, undefined],
])("a checkpoint with %o recommends %o", async (config, sampling) => {
  expect(await recommendedBy(checkpoint(config))).toEqual(sampling);
});

test("an adapter follows its base", async () => {
  const config = { peft_type: "LORA", r: 4, lora_alpha: 8, base_model_name_or_path: checkpoint({ temperature: 0.7 }) };
  const adapter = folderOf({ "adapter_model.safetensors": "", "adapter_config.json": config });
  expect(await recommendedBy(adapter)).toEqual({ temperature: 0.7 });
});

test("a GGUF's advice is its own, and not that of a file beside it", async () => {
  const path = join(folderOf({ "generation_config.json": { temperature: 1 } }), "m.gguf");
  const metadata = {
    "general.sampling.temp": real(0.6),
    "general.sampling.top_p": real(0.95),
    "general.sampling.top_k": { value: 20, type: 5 },
  };
  await writeGguf(path, { metadata, tensors: [], quant: "F16" }, {});
  expect(await recommendedBy(path)).toEqual({ temperature: 0.6, topP: 0.95, topK: 20 });
});
