/** Decides what runs where, from token arrays alone. */

import { commonPrefix } from "../../base/common-prefix.js";
import type { Tokens, Waiting } from "../local/messages.js";

export interface SlotView {
  /** The tokens at the start of the slot whose positions a prompt may reuse. */
  prefilled: Tokens;
  busy: boolean;
}

export interface Admission<Job> {
  job: Job;
  slot: number;
  /** Where the reused tokens come from, if not from the slot itself. */
  copy?: { slot: number } | { file: string };
  reused: number;
}

const shared = (job: Waiting, cached: Tokens) => Math.min(job.reusable, commonPrefix(job.tokens, cached));

/**
 * Pairs the free slot and the waiting job that share the longest prefix; ties go to the lowest slot and the oldest job.
 * Whatever another waiting job shares with that slot is then a prefix of the chosen job, so nothing wanted is lost.
 */
export function nextAdmission<Job extends Waiting>(
  slots: readonly SlotView[],
  waiting: readonly Job[],
  minCopyTokens: number,
): Admission<Job> | undefined {
  let best: Admission<Job> | undefined;
  for (const [slot, { busy, prefilled }] of slots.entries()) {
    for (const job of busy ? [] : waiting) {
      const reused = shared(job, prefilled);
      if (!best || reused > best.reused) best = { job, slot, reused };
    }
  }
  if (!best) return undefined;

  const { job } = best;
  const worthCopying = best.reused + minCopyTokens;
  const sources = [
    ...(job.head ? [{ copy: { file: job.head.file }, reused: shared(job, job.head.tokens) }] : []),
    ...slots.map(({ prefilled }, slot) => ({ copy: { slot }, reused: shared(job, prefilled) })),
  ];
  for (const source of sources) {
    if (source.reused >= worthCopying && source.reused > best.reused) best = { ...best, ...source };
  }
  return best;
}

/** The jobs in the order of how little they would lose on another worker, which has their head but not these slots. */
export function cheapestToMove<Job extends Waiting>(slots: readonly SlotView[], waiting: readonly Job[]): Job[] {
  const loss = (job: Job) =>
    Math.max(0, ...slots.map(({ prefilled }) => shared(job, prefilled) - shared(job, job.head?.tokens ?? [])));
  return waiting.toReversed().sort((a, b) => loss(a) - loss(b));
}

/** A move that narrows the range of busy slots, since only consecutive slots share a forward pass. */
export function nextMove(slots: readonly SlotView[]): { from: number; to: number } | undefined {
  const first = slots.findIndex((slot) => slot.busy);
  const last = slots.findLastIndex((slot) => slot.busy);
  const gap = slots.findIndex((slot, index) => !slot.busy && index > first && index < last);
  return gap === -1 ? undefined : { from: last, to: gap };
}
