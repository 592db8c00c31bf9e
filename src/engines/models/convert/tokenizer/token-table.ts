import { cannotConvert } from "../refusal.js";

/** SentencePiece and GGUF number them alike. */
export const TokenType = { normal: 1, unknown: 2, control: 3, userDefined: 4, unused: 5, byte: 6 };

export interface Token {
  text: string;
  type: number;
  /** In SentencePiece, the piece with the highest score is merged first. */
  score: number;
}

// For tokens that no merge makes. The values are those that llama.cpp's converter gives.
export const ADDED_SCORE = -1000;
const PADDING_SCORE = -10000;

/** Fine-tuning scripts often add chat markers without calling them special. */
export function addedToken({ content, special }: { content: string; special: boolean }): Token {
  const type = special || /^<[|｜].*[|｜]>$/.test(content) ? TokenType.control : TokenType.userDefined;
  return { text: content, type, score: ADDED_SCORE };
}

/** A token for each row of the embedding. Of two with one id, the later counts. */
export function tokenTable(folder: string, entries: [id: number, Token][], size: number): Token[] {
  const table = Array.from({ length: size }, (_, id) => ({
    text: `[PAD${id}]`,
    type: TokenType.unused,
    score: PADDING_SCORE,
  }));
  for (const [id, token] of entries) {
    if (id < 0 || id >= size)
      throw cannotConvert(folder, `the tokenizer has token ${id}, but the model has only ${size}`);
    table[id] = token;
  }
  // llama.cpp would abort the process.
  const seen = new Set<string>();
  for (const { text } of table) {
    if (seen.has(text)) throw cannotConvert(folder, `the tokenizer has the token ${JSON.stringify(text)} twice`);
    seen.add(text);
  }
  return table;
}
