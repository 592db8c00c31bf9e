import { commonPrefix } from "../../src/base/common-prefix.js";
import type { Vocabulary } from "../../src/engines/llama/vocabulary.js";

/** The tokens in the prefix tree of these prompts. */
export function treeSize(prompts: string[], vocabulary: Vocabulary): number {
  // In sorted order, each prompt shares most with the one before it.
  const sorted = prompts
    .map((before) => vocabulary.tokenize({ before, message: "", after: "", prefill: "" }))
    .sort((a, b) => {
      const shared = commonPrefix(a, b);
      return (a[shared] ?? -1) - (b[shared] ?? -1);
    });
  return sorted.reduce(
    (size, tokens, index) => size + tokens.length - commonPrefix(tokens, sorted[index - 1] ?? []),
    0,
  );
}
