import { isDeepStrictEqual } from "node:util";
import { binomialInterval } from "../../analysis/stats/intervals.js";
import type { Candidate } from "./candidate.js";
import type { Said } from "./session.js";

export interface Count {
  changed: number;
  of: number;
}

const countOf = (changes: boolean[]): Count | null =>
  changes.length === 0 ? null : { changed: changes.filter(Boolean).length, of: changes.length };
const isRepeat = ({ trial }: Said) => trial?.arm === "repeat";

/** Of the prompts that were asked more than once, those that got different replies. */
function unsteady(said: Said[]): Count | null {
  const replies = new Map<string, string[]>();
  for (const { prompt, reply } of said) replies.set(prompt, [...(replies.get(prompt) ?? []), reply]);
  return countOf([...replies.values()].filter((all) => all.length > 1).map((all) => new Set(all).size > 1));
}

function repeatChanges(rounds: Said[][]): Count | null {
  const changed = new Map<string, boolean>();
  for (const said of rounds) {
    const control = new Map(
      said.flatMap(({ trial, reply }) => (trial?.arm === "control" ? [[trial.item, reply]] : [])),
    );
    for (const { trial, reply } of said.filter(isRepeat)) {
      if (trial && control.has(trial.item))
        changed.set(trial.item, changed.get(trial.item) || control.get(trial.item) !== reply);
    }
  }
  return countOf([...changed.values()]);
}

/** Replies that changed though their prompt did not: in another order and batch, and in the `repeat` arm. */
export const noiseOf = ({ said }: Candidate) => ({
  reordered: unsteady(said.flat().filter((one) => !isRepeat(one))),
  repeat: repeatChanges(said),
});

/** Each trial as its first run had it. */
const trialsOf = ({ said }: Candidate) =>
  new Map(
    said
      .flat()
      .reverse()
      .flatMap(({ trial, reply }) => (trial ? [[`${trial.arm} ${trial.item}`, { ...trial, reply }] as const] : [])),
  );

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
