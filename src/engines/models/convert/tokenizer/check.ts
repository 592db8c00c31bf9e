import type { RunOptions } from "../../../../base/events.js";
import { chatFrame } from "../../../chat-frame.js";
import type { Vocabulary } from "../../../llama/vocabulary.js";
import type { ModelConfig } from "../config.js";
import { cannotConvert } from "../refusal.js";
import { composesAccents } from "./byte-level.js";
import type { TokenizerFiles } from "./files.js";
import { SAMPLES } from "./samples.js";
import { ownFrame } from "./spacing.js";
import { withStandIn } from "./stand-in.js";
import type { ConvertedVocabulary } from "./vocabulary.js";

/** Both tokenizers, as each would open a prompt. */
interface Pair {
  gguf(text: string): number[];
  own(text: string): number[];
  refuse(text: string): Error;
}

const amidText = (token: string) => `a ${token} b${token}\nc`;

function checkByteLevel({ tokenizer }: TokenizerFiles, { gguf, own, refuse }: Pair): void {
  // llama.cpp does not join a letter with a separate accent, as Qwen's tokenizer does. Nearly all text has them joined.
  const samples = composesAccents(tokenizer) ? SAMPLES.map((text) => text.normalize("NFC")) : SAMPLES;
  for (const text of [...samples, ...tokenizer.added_tokens.map(({ content }) => amidText(content))])
    if (gguf(text).join() !== own(text).join()) throw refuse(text);
}

/** The spaces that SentencePiece adds depend on what stands before a text, so the prompt's check judges those. */
function checkSentencePiece({ tokenizer }: TokenizerFiles, { gguf, own, refuse }: Pair): void {
  const newline = own("\n").at(-1) as number;
  const fromNewline = (ids: number[]) => ids.slice(Math.max(0, ids.indexOf(newline))).join();
  const isMarker = (token: string) => /^[<[].*[>\]]$/.test(token);
  const added = tokenizer.added_tokens.map(({ content }) => content);
  for (const text of [...SAMPLES, ...added.filter((token) => !isMarker(token)).map(amidText)])
    if (fromNewline(gguf(`\n${text}`)) !== fromNewline(own(`\n${text}`))) throw refuse(text);
  for (const marker of added.filter(isMarker)) if (gguf(marker).join() !== own(marker).join()) throw refuse(marker);
}

/** Gives a notice if a whole prompt differs only in white space, which llama.cpp cannot always place beside a marker. */
function checkPrompt(files: TokenizerFiles, { table }: ConvertedVocabulary, vocabulary: Vocabulary, pair: Pair) {
  const prompt = ({ before, after }: { before: string; after: string }) => `${before}Why?${after}So`;
  const ownPrompt = prompt(ownFrame(files));
  const [ours, theirs] = [pair.gguf(prompt(chatFrame(vocabulary, files.folder))), pair.own(ownPrompt)];
  if (ours.join() === theirs.join()) return undefined;

  const addedIds = new Set(files.tokenizer.added_tokens.map(({ id }) => id));
  const withoutSpace = (ids: number[]) =>
    ids.map((id) => (addedIds.has(id) ? `\0${id}\0` : table[id]?.text.replace(/▁|<0x0A>/g, ""))).join("");
  if (withoutSpace(ours) !== withoutSpace(theirs)) throw pair.refuse(ownPrompt);
  const spell = (ids: number[]) => ids.map((id) => table[id]?.text).join(" ");
  return `llama.cpp spaces the chat template of ${files.folder} as "${spell(ours)}", and its own tokenizer as "${spell(theirs)}".`;
}

/** Refuses a GGUF that would feed the model other tokens than the checkpoint's tokenizer does, or not let it stop. */
export async function checkTokenizer(
  files: TokenizerFiles,
  config: ModelConfig,
  converted: ConvertedVocabulary,
  { onEvent }: RunOptions,
): Promise<void> {
  const { metadata, endIds, own } = converted;
  function check(vocabulary: Vocabulary): void {
    const pair: Pair = {
      gguf: (text) => vocabulary.tokenize({ before: text, message: "", after: "", prefill: "" }),
      own(text) {
        const ids = own.encode(text);
        return own.bos === undefined || ids[0] === own.bos ? ids : [own.bos, ...ids];
      },
      refuse: (text) =>
        cannotConvert(files.folder, `the GGUF and its tokenizer give different tokens for ${JSON.stringify(text)}`),
    };
    const ignored = endIds.find((id) => !vocabulary.isEnd(id));
    if (ignored !== undefined)
      throw cannotConvert(files.folder, `llama.cpp would not stop at its end token ${ignored}`);
    if (!files.tokenizer.model.byte_fallback) {
      checkByteLevel(files, pair);
      return;
    }
    checkSentencePiece(files, pair);
    const message = checkPrompt(files, converted, vocabulary, pair);
    if (message) onEvent?.({ type: "notice", message });
  }
  await withStandIn(config, metadata, check);
}
