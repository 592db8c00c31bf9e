// Where docot means to write other metadata than llama.cpp's converter. Any other difference is a fault.
import { isDeepStrictEqual } from "node:util";
import type { Difference } from "./compare.js";

const ANY = /./;
const [NORMAL, CONTROL] = [1, 3];

interface Intended {
  key: RegExp;
  checkpoints: RegExp;
  holds(ours: unknown, theirs: unknown): boolean;
  reason: string;
}

const DIFFERENCES: Intended[] = [
  {
    key: /\.context_length$/,
    checkpoints: /^(mistral-v0.1|mistral-model-only|zephyr)/,
    holds: (ours) => ours === 4096,
    reason: "docot ends the context where the window would slide",
  },
  {
    key: /\.(eot|eom|padding)_token_id$/,
    checkpoints: ANY,
    holds: (_, theirs) => theirs === undefined,
    reason: "only docot records this token",
  },
  {
    key: /\.sliding_window_pattern$/,
    checkpoints: /^gemma-3/,
    holds: (ours: boolean[], theirs) => theirs === undefined && ours.every((slides, at) => slides === (at % 6 !== 5)),
    reason: "the reference leaves it to llama.cpp's default, which is the same",
  },
  {
    key: /^olmo2\.rope\.(scaling\.yarn_(attn_factor|beta_fast|beta_slow)|freq_base_swa)$/,
    checkpoints: /^olmo-3/,
    holds: (ours) => ours === undefined,
    reason: "llama.cpp does not use it for OLMo, and docot refuses a value other than the one that it then takes",
  },
  {
    key: /\.prepend_scheme$/,
    checkpoints: ANY,
    holds: (ours) => ours === undefined,
    reason: "llama.cpp ignores it for SentencePiece",
  },
  {
    key: /\.(add_space_prefix|chat_template)$/,
    checkpoints: /^(zephyr-not-legacy|mistral-v0.3|llama-2-70b-saved)/,
    holds: (ours, theirs) => ours === false || ours === `{{ ' ' }}${theirs}`,
    reason: "the tokenizer adds no space after a control token",
  },
  {
    key: /\.scores$/,
    checkpoints: /-(json-only|saved)$/,
    holds: (_, theirs: number[]) => new Set(theirs).size === 1,
    reason: "with no tokenizer.model, the reference loses the order of merges",
  },
  {
    key: /\.(tokens|token_type)$/,
    checkpoints: /^llama-2-(json-only|70b-saved)$/,
    holds: (ours, theirs: unknown[]) => isDeepStrictEqual(ours, theirs.slice(0, -1)),
    reason: "the reference keeps a padding token that has no embedding",
  },
  {
    key: /\.token_type$/,
    checkpoints: /^mistral-v0.3-saved$/,
    holds: (ours: number[], theirs: number[]) =>
      ours.every((type, id) => type === theirs[id] || (type === CONTROL && theirs[id] === NORMAL)),
    reason: "with no tokenizer.model, the reference takes [INST] for plain text",
  },
  {
    key: /\.(add_bos_token|pre)$/,
    checkpoints: /^r1-(qwen|llama)$/,
    holds: (ours) => ours === true || ours === "llama-bpe",
    reason: "transformers 5, which the reference asks, drops the BOS that tokenizer_config.json wants",
  },
  {
    key: /\.pre$/,
    checkpoints: /^smollm3/,
    holds: (ours, theirs) => ours === "llama-bpe" && theirs === "smaug-bpe",
    reason: "the reference goes by a sample's tokens, and misses that tokenizer.json takes known words without merging",
  },
];

/** Why docot writes another value than the reference converter, if it means to. */
export function reasonFor(checkpoint: string, { name, ours, theirs }: Difference): string | undefined {
  return DIFFERENCES.find(
    ({ key, checkpoints, holds }) => key.test(name) && checkpoints.test(checkpoint) && holds(ours, theirs),
  )?.reason;
}
