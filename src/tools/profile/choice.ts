import { type Candidate, warmSpread } from "./candidate.js";
import type { Spread } from "./measures.js";
import { addsNoise } from "./noise.js";

// A few runs can agree by chance.
const LEAST_GAIN = 1.03;
// A setting that changes replies may finish trials sooner only because they are shorter, so it must win on both.
const JUDGED_BY = ["trialsPerSecond", "replyTokensPerSecond"] as const;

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

/** The first is the default, and each later one must beat the best before it. */
export function bestOf(candidates: Candidate[]): Candidate | undefined {
  const [first, ...others] = candidates.filter((candidate) => isFit(candidate, candidates[0] as Candidate));
  return (
    first && others.reduce((incumbent, challenger) => (beats(challenger, incumbent) ? challenger : incumbent), first)
  );
}
