import { type Given, kindOf, WIDE_ON_A_CPU, widthOf, widthToFill } from "./axes.js";
import type { Candidate } from "./candidate.js";
import { looksFaster } from "./choice.js";
import { isNoisy } from "./noise.js";
import type { Profile } from "./result.js";
import type { Sized } from "./sizing.js";

/** What a reader must know before trusting the figures. */
export function notesOn(
  { workload: { shortenedTo }, rows }: Pick<Profile, "workload" | "rows">,
  candidates: Candidate[],
  given: Given,
  sized: Sized | undefined,
): string[] {
  if (!sized) return [];
  const { info, startsCold, hasColdRound } = sized;
  const bestRow = rows.find(({ best }) => best);
  const best = candidates[rows.findIndex(({ best }) => best)];
  const unfilled = rows.filter(({ full }) => full === false);
  const unproven = rows.filter(
    ({ status, addsNoise }, index) =>
      best && status === "ok" && !addsNoise && looksFaster(candidates[index] as Candidate, best),
  );
  const notes = [
    shortenedTo &&
      `Replies were cut off at ${shortenedTo} tokens, so that rounds have more items and fuller batches. Whole replies may favour other settings, and the time of the whole run is unknown. Raise --budget for those.`,
    best &&
      unfilled.length > 0 &&
      `May be faster with a full batch: ${unfilled.map(({ label }) => label).join("; ")}. Raise --budget or --items.`,
    candidates.some(({ setting }) => widthToFill(setting, info, given) < widthOf(setting, info)) &&
      `On a CPU, a worker's batch counts as full at ${WIDE_ON_A_CPU} replies, whatever its occupancy, since wider ones gain little. To fill a wider one, name it with --sequences.`,
    unproven.length > 0 &&
      `Faster than the best, but not shown to be by more than the spread: ${unproven.map(({ label }) => label).join("; ")}.`,
    best &&
      isNoisy(best) &&
      "With the best setting, replies do not depend on the prompt alone. Keep the repeat arm, which measures that noise.",
    bestRow &&
      !bestRow.sameNumerics &&
      "The best setting has other numerics than the default, so its replies may differ. A run folder keeps those that it began with.",
    startsCold && !hasColdRound && "The budget left no time for cold rounds.",
    kindOf(info) === "server" && "The server's hardware, memory and batches cannot be seen from here.",
    !startsCold &&
      "This server's cache cannot be emptied, so cold figures are unknown and each warm round has new items. If it has seen this task before, give another --seed.",
  ];
  return notes.filter((note) => typeof note === "string");
}
