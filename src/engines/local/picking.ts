// Chooses tokens from the logits of a pass. It asks only for small results, so that the logits can stay on a GPU.
import type { Sampling } from "../engine.js";

/** What one reply needs of its row of logits. */
export interface Want {
  row: number;
  /** Of the new token in its reply. */
  position: number;
  /** Without it, the likeliest token is taken. */
  sampling?: Sampling;
  /** A token whose log-probability is wanted, at temperature 1 and over the whole vocabulary. */
  scored?: number;
}

/** The token is `NO_TOKEN` if the row holds NaN or an infinity. */
export interface Picked {
  token: number;
  logprob?: number;
}

export const NO_TOKEN = -1;

export interface Candidate {
  token: number;
  logit: number;
}

export const likeliestFirst = (a: Candidate, b: Candidate) => b.logit - a.logit || a.token - b.token;

/** A row and its likeliest token. */
export interface SoundRow {
  row: number;
  best: number;
}

/** A draw among the tokens whose logits are over `floor`, at the place that `lot`, from 0 to 1, has in their running sum. */
export interface Draw {
  temperature: number;
  floor: number;
  lot: number;
  topP: number;
}

/** `above` is the probability of all likelier tokens together. It may be left at 0 if it is surely under top-p. */
export type Proposal = Candidate & { above: number };

export interface LogitRows {
  best(rows: number[]): number[];
  logprobs(asked: (SoundRow & { token: number })[]): number[];
  /** In any order. */
  likeliest(rows: number[], count: number): Candidate[][];
  propose(asked: (SoundRow & Draw)[]): Proposal[];
}

interface Sampled extends SoundRow, Draw {
  seed: number;
  position: number;
  picked: Picked;
}

// Both are finite in F32, also once they have met a logit.
export const NO_FLOOR = -1e30;
const LEAST_TEMPERATURE = 1e-12;

/** Each bit of the result depends on every bit given. */
function scrambled(bits: number): number {
  const once = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 0;
}

/** Between 0 and 1. `randomFor` would take a millisecond of every wide pass. */
const lotFor = (seed: number, position: number, attempt: number) =>
  (scrambled(scrambled(scrambled(~seed) ^ scrambled(position + 1)) + attempt) + 0.5) / 2 ** 32;

/** A draw depends on its row, seed and position alone. As in transformers, temperature applies first, then top-k, then top-p. */
export function pickTokens(logits: LogitRows, wants: Want[]): Picked[] {
  const bests = logits.best(wants.map(({ row }) => row));
  const toScore: (SoundRow & { token: number; picked: Picked })[] = [];
  const byTopK = new Map<number | undefined, Sampled[]>();
  const picks = wants.map(({ row, position, sampling, scored }, at): Picked => {
    const best = bests[at] as number;
    const picked = { token: best };
    if (best === NO_TOKEN) return picked;
    if (scored !== undefined) toScore.push({ row, best, token: scored, picked });
    if (!sampling) return picked;
    const { seed, topK, topP = 1 } = sampling;
    const temperature = Math.max(sampling.temperature, LEAST_TEMPERATURE);
    const alike = byTopK.get(topK) ?? [];
    byTopK.set(topK, alike);
    alike.push({
      row,
      best,
      temperature,
      topP,
      floor: NO_FLOOR,
      lot: lotFor(seed, position, 0),
      seed,
      position,
      picked,
    });
    return picked;
  });
  const logprobs = logits.logprobs(toScore);
  for (const [at, { picked }] of toScore.entries()) picked.logprob = logprobs[at];
  for (const [topK, sampled] of byTopK) {
    if (topK === undefined) drawFromAll(logits, sampled);
    else drawFromTop(logits, sampled, topK);
  }
  return picks;
}

/**
 * Top-p with no sorting. A token that it excludes is drawn again from the likelier ones, which hold all that it keeps,
 * so those keep their proportions.
 */
function drawFromAll(logits: LogitRows, sampled: Sampled[]): void {
  for (let [open, attempt] = [sampled, 1]; open.length > 0; attempt++) {
    const proposals = logits.propose(open);
    open = open.filter((draw, at) => {
      const { token, logit, above } = proposals[at] as Proposal;
      draw.picked.token = token;
      if (draw.topP === 1 || !(above >= draw.topP)) return false;
      draw.floor = Math.max(draw.floor, logit);
      draw.lot = lotFor(draw.seed, draw.position, attempt);
      return true;
    });
  }
}

function drawFromTop(logits: LogitRows, sampled: Sampled[], topK: number): void {
  const rows = sampled.map(({ row }) => row);
  for (const [at, candidates] of logits.likeliest(rows, topK).entries()) {
    const { temperature, topP, lot, picked } = sampled[at] as Sampled;
    const top = (candidates.sort(likeliestFirst)[0] as Candidate).logit;
    let total = 0;
    const sums = candidates.map(({ logit }) => (total += Math.exp((logit - top) / temperature)));
    const place = lot * (sums.find((sum) => sum >= topP * total) as number);
    picked.token = (candidates[sums.findIndex((sum) => sum >= place)] as Candidate).token;
  }
}
