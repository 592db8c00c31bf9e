import { z } from "zod";

const counts = z.record(z.string(), z.int());
type Counts = z.infer<typeof counts>;

/** The number of items that each arm has been asked for. */
export const askedForFields = {
  arms: counts,
  /** The same for each sample above 0. */
  samples: z.record(z.string(), counts).optional(),
};

export interface AskedFor {
  arms: Counts;
  samples?: Record<string, Counts>;
}

export function countsOf(asked: AskedFor, sample = 0): Counts {
  if (sample === 0) return asked.arms;
  asked.samples ??= {};
  asked.samples[sample] ??= {};
  return asked.samples[sample];
}

export function askFor(asked: AskedFor, arms: { name: string }[], items: number, samples = 1): void {
  for (let sample = 0; sample < samples; sample++) {
    const known = countsOf(asked, sample);
    for (const { name } of arms) known[name] = Math.max(known[name] ?? 0, items);
  }
}

export function joinAskedFor(...all: AskedFor[]): AskedFor {
  const joined: AskedFor = { arms: {} };
  for (const [sample, more] of all.flatMap(({ arms, samples }) => Object.entries({ 0: arms, ...samples }))) {
    const known = countsOf(joined, Number(sample));
    for (const [arm, items] of Object.entries(more)) known[arm] = Math.max(known[arm] ?? 0, items);
  }
  return joined;
}

/** By arm, over all samples. `share` says how many of a number of items count. */
export function trialsAskedFor({ arms, samples = {} }: AskedFor, share = (items: number) => items): Counts {
  const trials: Counts = {};
  for (const [arm, items] of [arms, ...Object.values(samples)].flatMap((some) => Object.entries(some)))
    trials[arm] = (trials[arm] ?? 0) + share(items);
  return trials;
}
