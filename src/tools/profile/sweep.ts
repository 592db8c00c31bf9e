import {
  AXES_OF,
  type Axis,
  changesOn,
  kindOf,
  pinsOf,
  type Setting,
  settingOf,
  settingText,
  widthOf,
} from "./axes.js";
import { type Candidate, candidateFor, type Profiler } from "./candidate.js";
import { isFit, leaderOf, mayWin } from "./choice.js";
import type { ProfileRequest } from "./request.js";
import { Runner } from "./runner.js";
import type { Sized } from "./sizing.js";

export interface Swept {
  /** The default first. */
  candidates: Candidate[];
  notReached: { change: string; reason: string }[];
}

/**
 * Changes one axis at a time from the best setting so far. Each setting gets one run, and one that looks faster gets
 * its repeats at once. The time that is left goes to the repeats of the others.
 */
export async function sweep(profiler: Profiler, { given, repeats }: ProfileRequest, sized: Sized): Promise<Swept> {
  const kind = kindOf(sized.info);
  const usual = { ...candidateFor(pinsOf(given), settingOf(sized.info)), info: sized.info };
  const candidates: Candidate[] = [usual];
  const notReached: Swept["notReached"] = [];
  const runner = new Runner(profiler, sized, usual, given);
  const incumbent = () => leaderOf(candidates) ?? usual;
  const isKnown = (setting: Setting) => candidates.some((other) => settingText(setting, other.setting) === "");

  /** The two take turns, so that a machine that has only become faster shows in both. */
  async function contest(challenger: Candidate, holder: Candidate): Promise<void> {
    while (challenger.warm.length < repeats && isFit(challenger, usual) && mayWin(challenger, holder)) {
      const holderIsDue = challenger.warm.length === 1 || holder.warm.length < repeats;
      if (holderIsDue && !holder.problem && (await runner.run(holder))) return;
      if (await runner.run(challenger)) return;
    }
  }

  /** Two batches that both hold a whole round cannot differ. */
  const areBothTooWide = (...both: Candidate[]) =>
    both.every(({ setting }) => widthOf(setting, sized.info) >= sized.items * profiler.trialsPerItem);

  async function attempt(axis: Axis, change: Setting): Promise<void> {
    const holder = incumbent();
    const challenger = candidateFor({ ...holder.asked, ...change }, { ...holder.setting, ...change });
    if (isKnown(challenger.setting)) return;
    if ((axis === "sequences" || axis === "concurrency") && !given[axis] && areBothTooWide(challenger, holder)) {
      notReached.push({ change: settingText(change), reason: "too few items to tell" });
      return;
    }
    const obstacle = await runner.run(challenger);
    const reason = isKnown(challenger.setting) ? "the engine does not take it for this model" : obstacle;
    if (reason && (challenger.heard.length === 0 || reason !== obstacle)) {
      notReached.push({ change: settingText(change), reason });
      return;
    }
    candidates.push(challenger);
    await contest(challenger, holder);
  }

  await runner.run(usual);
  for (const axis of AXES_OF[kind]) {
    for (const change of changesOn(axis, incumbent().setting, given, kind, profiler.cores)) await attempt(axis, change);
    // Its second run, which shows more of its noise, waits only for the widths.
    if (repeats > 1 && usual.warm.length === 1 && !usual.problem) await runner.run(usual);
  }
  for (let runs = 1; runs < repeats; runs++)
    for (const candidate of candidates)
      if (!candidate.problem && candidate.warm.length === runs) await runner.run(candidate);
  return { candidates, notReached };
}
