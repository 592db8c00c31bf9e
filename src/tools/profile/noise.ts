import { isDeepStrictEqual } from "node:util";
import { binomialInterval } from "../../analysis/stats/intervals.js";
import type { Candidate } from "./candidate.js";
import type { Heard } from "./session.js";

export interface Count {
  changed: number;
  of: number;
}

const countOf = (changes: boolean[]): Count | null =>
  changes.length === 0 ? null : { changed: changes.filter(Boolean).length, of: changes.length };

/** Of the requests that were made more than once, those that got different replies. */
function unsteady(asked: Heard["asked"]): Count | null {
  const replies = new Map<string, string[]>();
  for (const { request, reply } of asked) replies.set(request, [...(replies.get(request) ?? []), reply]);
  return countOf([...replies.values()].filter((all) => all.length > 1).map((all) => new Set(all).size > 1));
}

function repeatChanges(rounds: Heard[]): Count | null {
  const changed = new Map<string, boolean>();
  for (const { trials } of rounds) {
    const control = new Map(trials.flatMap(({ arm, chain, reply }) => (arm === "control" ? [[chain, reply]] : [])));
    for (const { arm, chain, reply } of trials)
      if (arm === "repeat" && control.has(chain))
        changed.set(chain, changed.get(chain) || control.get(chain) !== reply);
  }
  return countOf([...changed.values()]);
}

/** Replies that changed though their request did not: in another order and batch, and in the `repeat` arm. */
export const noiseOf = ({ heard }: Candidate) => ({
  reordered: unsteady(heard.flatMap(({ asked }) => asked)),
  repeat: repeatChanges(heard),
});

/** Each trial as its first run had it. */
const trialsOf = ({ heard }: Candidate) =>
  new Map(heard.toReversed().flatMap(({ trials }) => trials.map((trial) => [`${trial.arm} ${trial.chain}`, trial])));

/** The trials whose answer, and whose reply, is not the default's. */
export function changesFrom(usual: Candidate, candidate: Candidate) {
  const before = trialsOf(usual);
  const pairs = [...trialsOf(candidate)].flatMap(([key, now]) =>
    before.has(key) ? { now, was: before.get(key) } : [],
  );
  if (pairs.length === 0) return null;
  return {
    answers: pairs.filter(({ now, was }) => now.answer !== was?.answer).length,
    replies: pairs.filter(({ now, was }) => now.reply !== was?.reply).length,
    of: pairs.length,
  };
}

export const isNoisy = (candidate: Candidate) => Object.values(noiseOf(candidate)).some((count) => count?.changed);

/** Where the default has no noise, any counts. Where it has some, only more than chance would give. */
export function addsNoise(candidate: Candidate, usual: Candidate): boolean {
  if (candidate === usual) return false;
  if (!isNoisy(usual)) {
    // With equal numerics a run folder would mix the trials of both, so they must agree with each other as well.
    const mixable = isDeepStrictEqual(candidate.info?.numerics, usual.info?.numerics);
    return isNoisy(candidate) || (mixable && Boolean(changesFrom(usual, candidate)?.replies));
  }
  const [own, known] = [noiseOf(candidate), noiseOf(usual)];
  return (["reordered", "repeat"] as const).some((check) => {
    const [mine, theirs] = [own[check], known[check]];
    return mine && theirs && mine.changed / mine.of > binomialInterval(theirs.changed, theirs.of, 0.05)[1];
  });
}
