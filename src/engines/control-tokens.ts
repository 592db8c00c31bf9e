/** How control tokens are spelt: <|im_end|>, </s>, [INST]. No server lists a vocabulary's own. */
export const CONTROL_SHAPE = /<(?=[^\s<>[\]]*\p{L})[^\s<>[\]]{1,60}>|\[(?=[^\s<>[\]]*\p{L})[^\s<>[\]]{1,60}\]/gu;

export const controlLookalikesIn = (text: string): string[] => text.match(CONTROL_SHAPE) ?? [];

/** A regular expression's source that matches any of these spellings, the longest first, or nothing if there are none. */
export function controlPattern(spellings: Iterable<string>): string {
  const longestFirst = [...spellings].sort((a, b) => b.length - a.length);
  return longestFirst.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|") || "(?!)";
}
