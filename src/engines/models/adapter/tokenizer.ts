import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Metadata, text, whole } from "../convert/gguf-writer.js";
import { readChatTemplate, readTokenizerFiles, readTokenizerSettings } from "../convert/tokenizer/files.js";
import { cannotAdapt } from "./config.js";

/**
 * Tuning a base model often brings a chat template and another end token, which are saved beside the adapter. They are
 * kept, provided that the tokens are all the base's.
 */
export async function tokenizerMetadata(folder: string, place: string, basePath: string): Promise<Metadata> {
  const settings = readTokenizerSettings(folder);
  const template = readChatTemplate(folder, settings);
  const metadata: Metadata = template ? { "tokenizer.chat_template": text(template) } : {};
  const hasTokenizer = ["tokenizer.json", "tokenizer.model"].some((file) => existsSync(join(folder, file)));
  if (!hasTokenizer && !settings.eos_token) return metadata;

  const { withVocabulary } = await import("../../llama/vocabulary.js");
  return withVocabulary(basePath, (base) => {
    const spells = (id: number | undefined, content: string) =>
      id !== undefined && id < base.size && base.piece(id).toString() === content.replaceAll("▁", " ");
    const idOf = (content: string) => base.tokenizeText(content, true).at(-1);
    const added = hasTokenizer ? readTokenizerFiles(folder, base.size).tokenizer.added_tokens : [];
    const unknown = added.filter(({ id, content }) => !spells(id, content) && idOf(content) !== id);
    if (unknown.length > 0) {
      const some = unknown.slice(0, 3).map(({ content }) => content);
      throw cannotAdapt(place, `its tokenizer has new tokens, which its base lacks (${some.join(", ")})`);
    }
    const { eos_token: end } = settings;
    if (!end) return metadata;
    const endToken = added.find(({ content }) => content === end)?.id ?? idOf(end);
    if (added.length === 0 && base.tokenizeText(end, true).length !== 1)
      throw cannotAdapt(place, `its end token is a new token, which its base lacks (${end})`);
    return { ...metadata, "tokenizer.ggml.eos_token_id": whole(endToken as number) };
  });
}
