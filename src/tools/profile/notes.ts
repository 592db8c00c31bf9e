import { kindOf } from "./axes.js";
import type { Candidate } from "./candidate.js";
import { looksFaster } from "./choice.js";
import { isNoisy } from "./noise.js";
import type { Profile } from "./result.js";
import type { Sized } from "./sizing.js";

/** What a reader must know before trusting the figures. */
export function notesOn(
  { workload: { items, widestBatch }, rows }: Pick<Profile, "workload" | "rows">,
  candidates: Candidate[],
  sized: Sized | undefined,
): string[] {
  const bestRow = rows.find(({ best }) => best);
  const best = candidates[rows.findIndex(({ best }) => best)];
  if (!sized || !best || !bestRow) return [];
  const unproven = rows.filter(
    ({ status, addsNoise }, index) =>
      status === "ok" && !addsNoise && looksFaster(candidates[index] as Candidate, best),
  );
  const notes = [
    items !== null &&
      items < (widestBatch ?? 0) &&
      `${items} ${items === 1 ? "item does" : "items do"} not fill the widest batch, of ${widestBatch}, while the model reasons. A long run will be faster, and may favour wider settings. Raise --budget or --items.`,
    unproven.length > 0 &&
      `Faster than the best, but not shown to be by more than the spread: ${unproven.map(({ label }) => label).join("; ")}.`,
    isNoisy(best) &&
      "With the best setting, replies do not depend on the prompt alone. Keep the repeat arm, which measures that noise.",
    !bestRow.sameNumerics &&
      "The best setting has other numerics than the default, so its replies may differ. A run folder keeps those that it began with.",
    kindOf(sized.info) === "server" && "The server's hardware, memory and batches cannot be seen from here.",
    !sized.startsCold &&
      "This server's cache cannot be emptied, so cold figures are unknown and each warm round has new items. If it has seen this task before, give another --seed.",
  ];
  return notes.filter((note) => typeof note === "string");
}
