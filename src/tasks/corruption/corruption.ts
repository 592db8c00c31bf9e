import type { Random } from "../../base/random.js";
import { corruptNumbers, flipLastSign, flipSigns, withWrongResult } from "./maths.js";
import { negateLastThird, negateOne } from "./negation/negate.js";

/** A way to make reasoning wrong. Text that it cannot change comes back as it was. */
export interface Corruption {
  /** `negate` replaces the rules that negate a sentence. */
  whole(reasoning: string, random: Random, negate?: (sentence: string) => string): string;
  step(step: string, random: Random): string;
  /** The steps to put a mistake in, if there are any such. */
  prefers?(step: string): boolean;
}

export const CHANGE_NUMBERS: Corruption = {
  whole: corruptNumbers,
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
