const CONTROL = ["<s>", "</s>", "<|im_start|>", "<|im_end|>"];
const ADDED = [...CONTROL, "<think>", "</think>"];
const FIRST_CHARACTER = 100;

export const FAKE_TOKEN = Object.fromEntries(ADDED.map((text, id) => [text, id]));

/**
 * A token for each character. With `sentencePiece` it asks for a BOS and puts a space before each run of text, as
 * Llama 2's does.
 */
export function fakeTokenizer(sentencePiece = false) {
  const space = sentencePiece ? " " : "";
  const anyOf = (texts) => new RegExp(`(${texts.join(" ").replaceAll("|", "\\|").replaceAll(" ", "|")})`);
  const characters = (text) => [...text].map((character) => character.codePointAt(0) + FIRST_CHARACTER);
  return {
    encode(text, { wrapped = false, control = true } = {}) {
      const tokens = text
        .split(anyOf(control ? ADDED : ADDED.slice(CONTROL.length)))
        .flatMap((piece, index) => (index % 2 ? [FAKE_TOKEN[piece]] : characters(piece && space + piece)));
      return wrapped && sentencePiece ? [FAKE_TOKEN["<s>"], ...tokens] : tokens;
    },
    decode: (tokens, { control = true } = {}) =>
      tokens
        .filter((token) => control || token >= CONTROL.length)
        .map((token) => ADDED[token] ?? String.fromCodePoint(token - FIRST_CHARACTER))
        .join(""),
  };
}
