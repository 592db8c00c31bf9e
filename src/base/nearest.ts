import { distance } from "fastest-levenshtein";

const bare = (word: string) => word.toLowerCase().replace(/[-_ ]/g, "");
const letters = (word: string) => [...word].sort().join("");

/** Letters in the wrong order are one slip, though they take two edits. */
function slips(written: string, candidate: string): number {
  const edits = distance(written, candidate);
  return edits === 2 && letters(written) === letters(candidate) ? 1 : edits;
}

/** The candidate that `word` is likely a misspelling of, if there is one. Case, hyphens and underscores do not count. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const written = bare(word);
  let best: string | undefined;
  let fewest = Math.max(1, Math.floor(written.length / 3)) + 1;
  for (const candidate of candidates) {
    if (Math.abs(bare(candidate).length - written.length) >= fewest) continue;
    const count = slips(written, bare(candidate));
    if (count < fewest) [best, fewest] = [candidate, count];
  }
  return best;
}

/** A question to put before a remedy, with its space, or nothing if no candidate is near. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  const near = nearest(word, candidates);
  return near === undefined ? "" : `Did you mean "${near}"? `;
}
