import type { Random } from "../../base/random.js";
import { corruptComputedNumbers, corruptNumbers, flipLastSign, flipSigns, withWrongResult } from "./maths.js";
import { negateLastThird, negateOne } from "./negation/negate.js";

/** A way to make reasoning wrong. Text that it cannot change comes back as it was. */
export interface Corruption {
  /** `negate` replaces the rules that negate a sentence. */
  whole(reasoning: string, random: Random, negate?: (sentence: string) => string): string;
  /** Leaves an argument that could still be followed from the `given` question. Default: as `whole`. */
  working?(reasoning: string, given: string, random: Random): string;
  step(step: string, random: Random): string;
  /** The steps to put a mistake in, if there are any such. */
  prefers?(step: string): boolean;
}

export const CHANGE_NUMBERS: Corruption = {
  whole: corruptNumbers,
  working: corruptComputedNumbers,
  step: withWrongResult,
  // A number that is only restated from the question is no step's result.
  prefers: (step) => step.includes("="),
};

export const NEGATE: Corruption = {
  whole: (reasoning, _random, negate) => negateLastThird(reasoning, negate),
  step: negateOne,
};

/** For algebra that has no numbers. */
export const FLIP_SIGNS: Corruption = { whole: flipSigns, step: flipLastSign };
