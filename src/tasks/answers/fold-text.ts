/** A sign, a decimal mark and the # of C# are part of a word. */
const WORD = /(?:(?<![\p{L}\d])-(?=\d))?(?:[\p{L}\p{M}\p{N}\p{S}]|(?<=\d)[./:](?=\d)|(?<=\p{L})#)+/gu;
const ARTICLE = /(?<=^|[\s"“(])(?:an?|the)\s+(?=\S\S)/g;

/** Text without case, articles, punctuation or spaces. An answer made of nothing but brackets keeps them. */
export function foldText(written: string): string {
  const text = written.normalize("NFKC").toLowerCase();
  if (!/[\p{L}\p{N}]/u.test(text)) return text.replace(/\s/g, "");
  const words =
    text
      .replace(/(?<=\d),(?=\d{3}\b)/g, "")
      .replace(ARTICLE, "")
      .match(WORD) ?? [];
  return words.join(" ").replace(/(?<!\d) | (?!\d)/g, "");
}
