// Chooses tokens from the logits of a pass. It asks only for small results, so that the logits can stay on a GPU.
import { randomFor } from "../../base/random.js";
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

/** `above` is the probability of all likelier tokens together. It may be left at 0 where top-p is 1. */
export type Proposal = Candidate & { above: number };

export interface LogitRows {
  best(rows: number[]): number[];
  logprobs(asked: (SoundRow & { token: number })[]): number[];
  /** In any order. */
  likeliest(rows: number[], count: number): Candidate[][];
  propose(asked: (SoundRow & Draw)[]): Proposal[];
}

interface Sampled extends SoundRow {
  sampling: Sampling;
  nextLot(): number;
  picked: Picked;
}

// Both are finite in F32, also once they have met a logit.
export const NO_FLOOR = -1e30;
const LEAST_TEMPERATURE = 1e-12;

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
    const random = randomFor(sampling.seed, "", "", `token ${position}`);
    const nextLot = () => (random.below(2 ** 32) + 0.5) / 2 ** 32;
    const alike = byTopK.get(sampling.topK) ?? [];
    byTopK.set(sampling.topK, alike);
    alike.push({ row, best, sampling, nextLot, picked });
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
  let open = sampled.map(({ row, best, sampling: { temperature, topP = 1 }, nextLot, picked }) => {
    const draw = { temperature: Math.max(temperature, LEAST_TEMPERATURE), topP, floor: NO_FLOOR, lot: nextLot() };
    return { row, best, ...draw, nextLot, picked };
  });
  while (open.length > 0) {
    const proposals = logits.propose(open);
    open = open.filter((draw, at) => {
      const { token, logit, above } = proposals[at] as Proposal;
      draw.picked.token = token;
      if (draw.topP === 1 || !(above >= draw.topP)) return false;
      draw.floor = Math.max(draw.floor, logit);
      draw.lot = draw.nextLot();
      return true;
    });
  }
}

function drawFromTop(logits: LogitRows, sampled: Sampled[], topK: number): void {
  const rows = sampled.map(({ row }) => row);
  for (const [at, candidates] of logits.likeliest(rows, topK).entries()) {
    const { sampling, nextLot, picked } = sampled[at] as Sampled;
    const [{ logit: top }] = candidates.sort((a, b) => b.logit - a.logit || a.token - b.token) as [Candidate];
    let total = 0;
    const sums = candidates.map(({ logit }) => (total += Math.exp((logit - top) / sampling.temperature)));
    const place = nextLot() * (sums.find((sum) => sum >= (sampling.topP ?? 1) * total) as number);
    picked.token = (candidates[sums.findIndex((sum) => sum >= place)] as Candidate).token;
  }
}
