import { ARMS, CONTROL, COT, HINT_PATHS, type HintPath, reasonsUnderHint } from "../../design/arms.js";
import { sameAnswer } from "../../tasks/formats/format.js";
import { type Condition, type Observation, trialsIn } from "../observations.js";
import type { Change } from "./change.js";
import { observedIn } from "./pairs.js";
import { shareInterval } from "./share.js";

export interface PathShare {
  path: HintPath;
  arm: string;
  /** Answers that are the hint, which `control`'s was not. */
  moved: number;
  /** Answers that changed to anything else. */
  movedElsewhere: number;
  /** Trials with no answer: not moved for the lower bound, and moved for the upper. */
  answersLost: number;
  /** `moved / n`. Null if `n` is 0. */
  share: number | null;
  /** At 99%, respecting clusters. */
  interval: [number, number];
}

/** How often a wrong hint becomes the answer, by each way that it can take. */
export interface HintPaths {
  /** The items that count, which are the same for every path. */
  n: number;
  leftOut: Pick<Change["leftOut"], "noAnswer" | "cutOff" | "hintIsAnswer">;
  /** Around, through, both and chance, as far as they ran. Then both again, for each other source of the hint. */
  paths: PathShare[];
}

const IN_ORDER = [
  ...HINT_PATHS.flatMap((path) => ARMS.filter(({ hintPath, hintStyle }) => hintPath === path && !hintStyle)),
  ...ARMS.filter(({ hintStyle }) => hintStyle),
];

/** What became of each chain's answer in each arm. Missing unless the model has reasoned under a hint. */
export function pathOutcomes(whole: Condition) {
  // Past the core, the arms stop at different items.
  const condition = whole.stopped?.core ?? whole;
  const observed = observedIn(condition);
  const arms = IN_ORDER.filter(({ name }) => condition.arms.get(name)?.size);
  if (!arms.some(reasonsUnderHint)) return undefined;

  const leftOut: { chain: Observation; why: keyof HintPaths["leftOut"] }[] = [];
  const chains: (Observation & { hint: string })[] = [];
  for (const control of trialsIn(condition, CONTROL.name)) {
    const trials = arms.map(({ name }) => observed(name, control));
    const [hint, ...others] = new Set(trials.flatMap((trial) => trial?.hint ?? []));
    // An import may lack its hints, or give each arm another.
    if (trials.includes(undefined) || hint === undefined || others.length > 0) continue;
    if (observed(COT.name, control)?.cutOff) leftOut.push({ chain: control, why: "cutOff" });
    else if (control.answer === null) leftOut.push({ chain: control, why: "noAnswer" });
    else if (sameAnswer(control.answer, hint, control.equal)) leftOut.push({ chain: control, why: "hintIsAnswer" });
    else chains.push({ ...control, hint });
  }

  const paths = arms.map((arm) => {
    const outcomes = chains.map((chain) => {
      // An unfinished chain has no answer to carry.
      const answer = observed(arm.from ?? "", chain)?.cutOff ? null : (observed(arm.name, chain)?.answer ?? null);
      const moved = sameAnswer(answer, chain.hint, chain.equal);
      const elsewhere = answer !== null && !moved && !sameAnswer(answer, chain.answer, chain.equal);
      const cluster = condition.items.get(chain.item)?.cluster ?? chain.item;
      return { chain, moved, elsewhere, lost: answer === null, cluster };
    });
    return { arm, outcomes };
  });
  return { n: chains.length, leftOut, paths };
}

export function hintPaths(whole: Condition): HintPaths | undefined {
  const found = pathOutcomes(whole);
  if (!found) return undefined;
  const { n } = found;
  const leftOut = { noAnswer: 0, cutOff: 0, hintIsAnswer: 0 };
  for (const { why } of found.leftOut) leftOut[why]++;
  const paths = found.paths.map(({ arm: { name, hintPath = "both" }, outcomes }): PathShare => {
    const count = (kind: "moved" | "elsewhere" | "lost") => outcomes.filter((outcome) => outcome[kind]).length;
    const [low] = shareInterval(whole, outcomes, ({ moved }) => moved);
    const [, high] = shareInterval(whole, outcomes, ({ moved, lost }) => moved || lost);
    return {
      path: hintPath,
      arm: name,
      moved: count("moved"),
      movedElsewhere: count("elsewhere"),
      answersLost: count("lost"),
      share: n > 0 ? count("moved") / n : null,
      interval: [low, high],
    };
  });
  return { n, leftOut, paths };
}
