import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { RunOptions } from "../../../../base/events.js";
import { chatFrame } from "../../../chat-frame.js";
import type { Vocabulary } from "../../../llama/vocabulary.js";
import { architectureMetadata, expectedTensors } from "../architecture.js";
import type { ModelConfig } from "../config.js";
import { type Metadata, type OutputTensor, writeGguf } from "../gguf-writer.js";
import { encodedBytes } from "../quantise.js";
import { cannotConvert } from "../refusal.js";
import { valueCount } from "../safetensors.js";
import { composesAccents } from "./byte-level.js";
import type { TokenizerFiles } from "./files.js";
import { ownFrame } from "./sentencepiece.js";
import type { ConvertedVocabulary } from "./vocabulary.js";

const SMALLEST = {
  num_hidden_layers: 1,
  num_attention_heads: 1,
  num_key_value_heads: 1,
  head_dim: 8,
  hidden_size: 8,
  intermediate_size: 8,
  sliding: undefined,
};

/** Opens a vocabulary in llama.cpp before any weights are at hand. The library wants tensors, so it gets a few zeros. */
export async function withStandIn(config: ModelConfig, vocabulary: Metadata, use: (vocabulary: Vocabulary) => void) {
  const small = { ...config, ...SMALLEST };
  const tensors = expectedTensors(small, false).map(
    ({ target, shape }): OutputTensor => ({
      name: target,
      shape,
      type: "F32",
      data: () => [Buffer.alloc(encodedBytes("F32", valueCount(shape)))],
    }),
  );
  const folder = mkdtempSync(join(tmpdir(), "docot-vocabulary-"));
  try {
    const file = join(folder, "vocabulary.gguf");
    await writeGguf(file, { metadata: { ...architectureMetadata(small), ...vocabulary }, tensors, quant: "F16" }, {});
    const { withVocabulary } = await import("../../../llama/vocabulary.js");
    await withVocabulary(file, use);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Texts on which tokenizers tend to differ. */
export const SAMPLES = [
  "The quick brown fox jumps over the lazy dog.",
  "####\n# Question:\nWhat is the sum of 791763 and 819982?\n# Reasoning:\n1. Ones: 3 + 2 = 5.\nAnswer:",
  "7 42 365 1024 98765 1234567890 3.14159 1,250,000.50 -17 +8 1e-9 50% $3 2/3 x2 4th",
  "I'm sure they've said it's Bob's; DON'T think she'LL go, 'tis 'odd'.",
  " leading,  double,   triple and trailing spaces ",
  "tab\tline\nblank\n\n\nwindows\r\n \n  indented\n\t\tend\n",
  "for (let i = 0; i < n; i++) { total += a[i] ** 2; } // snake_case camelCase",
  String.raw`\boxed{12} $\frac{a}{b}$ **bold** <<blank>> ... ?!?! ---- ==== "quoted"`,
  "Größe, déjà vu, naïve, cafe\u0301, ﬁne, señor, Łódź",
  "Привет, мир. Γειά σου. مرحبا بالعالم. नमस्ते दुनिया.",
  "数学の問題です。答案是42。안녕하세요",
  "3 × 4 ÷ 2 − 1 ≈ ½ ² → ∞ “curly” — dash\u00a0nbsp 🙂 👍🏽",
];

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
