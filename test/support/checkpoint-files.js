// Tokenizer files in the formats of the hub.
import { writeFileSync } from "node:fs";
import { join } from "node:path";

/** Objects are written as JSON, and a file whose content is undefined is left out. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const isRaw = typeof content === "string" || Buffer.isBuffer(content);
    if (content !== undefined) writeFileSync(join(folder, name), isRaw ? content : JSON.stringify(content));
  }
}

/** The 256 characters that byte-level BPE spells bytes with. */
export function byteAlphabet() {
  let spare = 256;
  const printable = (byte) => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
  return Array.from({ length: 256 }, (_, byte) => String.fromCodePoint(printable(byte) ? byte : spare++));
}

export const PIECE = { normal: 1, unknown: 2, control: 3, userDefined: 4, byte: 6 };

const varint = (value) => (value < 128 ? [value] : [128 | (value & 127), ...varint(value >>> 7)]);
const wholeField = (field, value) => Buffer.from([...varint(field << 3), ...varint(value)]);
const floatField = (field, value) => Buffer.from([(field << 3) | 5, ...new Uint8Array(Float32Array.of(value).buffer)]);
function bytesField(field, ...parts) {
  const bytes = Buffer.concat(parts);
  return Buffer.concat([Buffer.from([...varint((field << 3) | 2), ...varint(bytes.length)]), bytes]);
}

/** A tokenizer.model with byte fallback and no normalisation. Algorithm 2 is BPE. */
export function sentencePieceModel(pieces, { algorithm = 2, removesExtraSpaces = 0, addsSpace = 1 } = {}) {
  return Buffer.concat([
    ...pieces.map(({ text, score, type }) =>
      bytesField(1, bytesField(1, Buffer.from(text)), floatField(2, score), wholeField(3, type)),
    ),
    bytesField(2, wholeField(3, algorithm), wholeField(35, 1)),
    bytesField(3, bytesField(1, Buffer.from("identity")), wholeField(3, addsSpace), wholeField(4, removesExtraSpaces)),
  ]);
}

export function added(id, content, special = true) {
  return { id, content, special, normalized: false, lstrip: false, rstrip: false, single_word: false };
}

/** Added tokens as tokenizer_config.json lists them. */
export const decoderOf = (tokens) => Object.fromEntries(tokens.map(({ id, ...token }) => [id, token]));

function opensWith({ id, content }) {
  const [bos, text] = [{ SpecialToken: { id: content, type_id: 0 } }, (id) => ({ Sequence: { id, type_id: 0 } })];
  return {
    type: "TemplateProcessing",
    single: [bos, text("A")],
    pair: [bos, text("A"), bos, text("B")],
    special_tokens: { [content]: { id: content, ids: [id], tokens: [content] } },
  };
}

/** With no `scheme`, the older form, in which the normaliser adds the space. */
export function sentencePieceJson(pieces, scheme = undefined) {
  const vocab = new Map(pieces.map(({ text }, id) => [text, id]));
  const merges = [];
  for (const { text } of pieces.filter(({ type }) => type === PIECE.normal).sort((a, b) => b.score - a.score)) {
    for (let cut = 1; cut < text.length; cut++) {
      const halves = [text.slice(0, cut), text.slice(cut)];
      if (halves.every((half) => vocab.has(half))) merges.push(halves.join(" "));
    }
  }
  const replace = (from, content) => ({ type: "Replace", pattern: { String: from }, content });
  const strip = { type: "Strip", content: " ", start: 1, stop: 0 };
  return {
    version: "1.0",
    added_tokens: pieces.flatMap(({ text, type }, id) =>
      type === PIECE.normal || type === PIECE.byte ? [] : added(id, text, type !== PIECE.userDefined),
    ),
    normalizer: scheme
      ? null
      : { type: "Sequence", normalizers: [{ type: "Prepend", prepend: "▁" }, replace(" ", "▁")] },
    pre_tokenizer: scheme ? { type: "Metaspace", replacement: "▁", prepend_scheme: scheme, split: false } : null,
    post_processor: opensWith(added(1, "<s>")),
    decoder: { type: "Sequence", decoders: [replace("▁", " "), { type: "ByteFallback" }, { type: "Fuse" }, strip] },
    model: { type: "BPE", unk_token: "<unk>", byte_fallback: true, vocab: Object.fromEntries(vocab), merges },
  };
}

/** In the style of Llama 3 or of Qwen. Names in `plain` are added without being special. */
export function byteLevelJson({ tokens, merges }, style, names, plain = []) {
  const isLlama = style === "llama";
  const digits = isLlama ? String.raw`\p{N}{1,3}` : String.raw`\p{N}`;
  const Regex = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|${digits}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;
  const byteLevel = { type: "ByteLevel", add_prefix_space: false, trim_offsets: false, use_regex: false };
  const split = { type: "Split", pattern: { Regex }, behavior: "Isolated", invert: false };
  const added_tokens = [...names, ...plain].map((name, index) =>
    added(tokens.length + index, name, index < names.length),
  );
  const vocab = Object.fromEntries(tokens.map((token, id) => [token, id]));
  return {
    version: "1.0",
    added_tokens,
    normalizer: isLlama ? null : { type: "NFC" },
    pre_tokenizer: { type: "Sequence", pretokenizers: [split, byteLevel] },
    post_processor: isLlama ? { type: "Sequence", processors: [byteLevel, opensWith(added_tokens[0])] } : byteLevel,
    decoder: byteLevel,
    model: { type: "BPE", byte_fallback: false, ignore_merges: isLlama, vocab, merges },
  };
}
