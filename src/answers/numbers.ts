/** A number as models write it, with an optional sign and thousands separators. A minus after a digit is an operator. */
export const NUMBER = String.raw`(?:(?<![\w)] ?)[-−]|(?<=[a-z] )[-−])?(?<!\d)(?:\d{1,3}(?:(?:,|\{,\}|\\,)\d{3})+(?!\d)|\d+)(?:\.\d+)?`;

/** One spelling for each value, so that answers of any length compare exactly, as strings. */
export function normaliseNumber(written: string): string {
  const [whole = "", decimals = ""] = written.replace(/[^\d.]/g, "").split(".");
  const fraction = decimals.replace(/0+$/, "");
  const size = whole.replace(/^0+(?=\d)/, "") + (fraction && `.${fraction}`);
  return /^[-−]/.test(written) && size !== "0" ? `-${size}` : size;
}

export function numbersIn(text: string): string[] {
  return [...text.matchAll(new RegExp(NUMBER, "g"))].map(([written]) => normaliseNumber(written));
}
