import { type Candidate, warmSpread } from "./candidate.js";
import type { Spread } from "./measures.js";
import { addsNoise } from "./noise.js";

// A few runs can agree by chance.
const LEAST_GAIN = 1.03;
// A setting that changes replies may finish trials sooner only because they are shorter, so it must win on both.
const JUDGED_BY = ["trialsPerSecond", "replyTokensPerSecond"] as const;

/** Every round ends in a batch that drains, so it counts as full if it was for this share of its time. */
export const FULL_SHARE = 0.6;

const isAhead = (mine: Spread, theirs: Spread) => mine.median > LEAST_GAIN * theirs.median;
const isAlwaysAhead = (mine: Spread, theirs: Spread) => isAhead(mine, theirs) && mine.min > theirs.max;
const isClearlyAhead = (mine: Spread, theirs: Spread) =>
  isAlwaysAhead(mine, theirs) &&
  Math.min(mine.n, theirs.n) >= 2 &&
  mine.median - theirs.median > Math.max(mine.max - mine.min, theirs.max - theirs.min);

const judge = (holds: typeof isAhead) => (challenger: Candidate, incumbent: Candidate) =>
  JUDGED_BY.every((metric) => {
    const [mine, theirs] = [warmSpread(challenger, metric), warmSpread(incumbent, metric)];
    return mine && theirs && holds(mine, theirs);
  });

export const looksFaster = judge(isAhead);
/** More runs can only widen a range, so without this they would be of no use. */
export const mayWin = judge(isAlwaysAhead);
const beats = judge(isClearlyAhead);

export const isFit = (candidate: Candidate, usual: Candidate) =>
  !candidate.problem && candidate.warm.length > 0 && !addsNoise(candidate, usual);

/** The first is the default, and each later one must beat the leader before it. */
export function leaderOf(candidates: Candidate[]): Candidate | undefined {
  const [first, ...others] = candidates.filter((candidate) => isFit(candidate, candidates[0] as Candidate));
  return (
    first && others.reduce((incumbent, challenger) => (beats(challenger, incumbent) ? challenger : incumbent), first)
  );
}

/** Null if it has not been timed. */
export function wasFull(candidate: Candidate): boolean | null {
  const share = warmSpread(candidate, "fullShare");
  return share && share.median >= FULL_SHARE;
}

/** The leader, if its batch was full. So must the default's have been, or beating it shows nothing. */
export function bestOf(candidates: Candidate[]): Candidate | undefined {
  const leader = leaderOf(candidates);
  return leader && wasFull(leader) && wasFull(candidates[0] as Candidate) !== false ? leader : undefined;
}
