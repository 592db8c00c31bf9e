/** A regular expression's source that matches any of these spellings, the longest first, or nothing if there are none. */
export function controlPattern(spellings: Iterable<string>): string {
  const longestFirst = [...spellings].sort((a, b) => b.length - a.length);
  return longestFirst.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|") || "(?!)";
}
