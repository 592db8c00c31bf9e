import { chatFrame } from "../../../chat-frame.js";
import { integers, reals, text, texts } from "../gguf-writer.js";
import { cannotConvert } from "../refusal.js";
import type { TokenizerFiles } from "./files.js";
import { type AddedToken, stepsOf, type TokenizerJson } from "./schemas.js";
import { ADDED_SCORE, addedToken, type Token, TokenType, tokenTable } from "./token-table.js";

/** Which stretches of text between added tokens get a space in front: "always", the "first", or "never". */
function prependScheme({ folder, tokenizer }: TokenizerFiles): string {
  // Gemma's splits at spaces only after all have been replaced.
  const replacesSpaces = stepsOf(tokenizer.normalizer).some(
    ({ type, pattern }) => type === "Replace" && pattern?.String === " ",
  );
  const [step, ...more] = stepsOf(tokenizer.pre_tokenizer).filter(
    ({ pattern }) => !replacesSpaces || pattern?.String !== " ",
  );
  if (!step) return stepsOf(tokenizer.normalizer).some(({ type }) => type === "Prepend") ? "always" : "never";
  // The tokenizer check cannot see splitting at spaces: its library ignores that setting.
  if (step.type !== "Metaspace" || step.split !== false || more.length > 0)
    throw cannotConvert(folder, `docot does not know how this tokenizer splits text (${JSON.stringify(step)})`);
  return step.prepend_scheme ?? "always";
}

/** What the checkpoint's own template puts around a message. */
export function ownFrame({ folder, chatTemplate, settings }: TokenizerFiles) {
  const { bos_token, eos_token } = settings;
  const template = chatTemplate ? { source: chatTemplate, bos: bos_token ?? "<s>", eos: eos_token ?? "</s>" } : null;
  return chatFrame({ template }, folder);
}

/**
 * llama.cpp puts a space before every stretch of text or before none. For a tokenizer that wants one only at the start,
 * the first is right in plain text, which is one stretch. With a chat template the second is, and the template gives
 * the opening space if there is one.
 */
export function spacing(files: TokenizerFiles): { addsSpace: boolean; chatTemplate: string | undefined } {
  const { chatTemplate, tokenizer } = files;
  const scheme = prependScheme(files);
  if (scheme !== "first" || !chatTemplate) return { addsSpace: scheme !== "never", chatTemplate };
  const { before } = ownFrame(files);
  const needsNoSpace = [" ", ...tokenizer.added_tokens.map(({ content }) => content)].some((start) =>
    before.startsWith(start),
  );
  return { addsSpace: false, chatTemplate: needsNoSpace ? chatTemplate : `{{ ' ' }}${chatTemplate}` };
}

/** tokenizer.json has no scores. Its merges are in the same order, so their ranks serve. */
function piecesOfMerges({ vocab, merges }: TokenizerJson["model"]): [number, Token][] {
  const scores = new Map<string, number>();
  for (const merge of merges) {
    const piece = typeof merge === "string" ? merge.replace(" ", "") : merge.join("");
    if (!scores.has(piece)) scores.set(piece, -1 - scores.size);
  }
  return Object.entries(vocab).map(([text, id]) => {
    const type = /^<0x[0-9A-F]{2}>$/.test(text) ? TokenType.byte : TokenType.normal;
    return [id, { text, type, score: scores.get(text) ?? ADDED_SCORE - scores.size }];
  });
}

/** Whether a piece is split off before merging is for the list of added tokens to say. */
const piecesOfModel = (pieces: Token[]) =>
  pieces.map((piece, id): [number, Token] => [
    id,
    piece.type === TokenType.userDefined ? { ...piece, type: TokenType.normal } : piece,
  ]);

function addedEntries({ tokenizer, pieces, declaredIds }: TokenizerFiles): [number, Token][] {
  const isControlPiece = ({ id, content }: AddedToken) =>
    pieces?.[id]?.text === content && [TokenType.control, TokenType.unknown].includes(pieces[id].type);
  return tokenizer.added_tokens
    .filter((added) => declaredIds.has(added.id) || !isControlPiece(added))
    .map((added) => {
      const token = addedToken(added);
      // llama.cpp looks for these in the text before it spells spaces as "▁".
      return [added.id, token.type === TokenType.control ? token : { ...token, text: token.text.replaceAll("▁", " ") }];
    });
}

export function sentencePieceVocabulary(files: TokenizerFiles, size: number) {
  const pieces = files.pieces ? piecesOfModel(files.pieces) : piecesOfMerges(files.tokenizer.model);
  const table = tokenTable(files.folder, [...pieces, ...addedEntries(files)], size);
  if (table.filter(({ type }) => type === TokenType.byte).length !== 256)
    throw cannotConvert(files.folder, "its tokenizer does not have a token for every byte");
  const metadata = {
    "tokenizer.ggml.model": text("llama"),
    "tokenizer.ggml.pre": text("default"),
    "tokenizer.ggml.tokens": texts(table.map((token) => token.text)),
    "tokenizer.ggml.scores": reals(table.map((token) => token.score)),
    "tokenizer.ggml.token_type": integers(table.map((token) => token.type)),
  };
  return { table, metadata, ...spacing(files) };
}
