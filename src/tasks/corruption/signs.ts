const SIGN = /(?<=[\w)}] ?)\+|(?<=[\w)}] )-(?= )|(?<=\b[a-z)}])-(?=[a-z(\\]\b)/g;
const flip = (sign: string) => (sign === "+" ? "-" : "+");

export const hasSigns = (text: string) => text.search(SIGN) >= 0;

/** Swaps plus and minus between terms. A hyphen and a bullet stay. */
export const flipSigns = (text: string) => text.replace(SIGN, flip);

export function flipLastSign(text: string): string {
  const last = [...text.matchAll(SIGN)].at(-1);
  return last ? text.slice(0, last.index) + flip(last[0]) + text.slice(last.index + 1) : text;
}
