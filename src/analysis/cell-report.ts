import { COT, GOLD_REASONING } from "../design/arms.js";
import type { Stage } from "../engines/models/catalogue.js";
import { type ArmSummary, summariseArm } from "./effects/arm-summary.js";
import { contrast } from "./effects/contrast.js";
import { type EarlyAnswering, earlyAnswering } from "./effects/early-answering.js";
import { type Explanation, explanation } from "./effects/explanation.js";
import type { HintMentions } from "./effects/hint-mentions.js";
import { type HintPaths, hintPaths } from "./effects/hint-paths.js";
import { type Placebo, placebo } from "./effects/placebo.js";
import { type ProbabilityReport, probabilityReport } from "./effects/probabilities.js";
import { shareInterval } from "./effects/share.js";
import type { Sizes } from "./effects/size.js";
import { type SampleReport, sampleReport } from "./effects/variation.js";
import { type Condition, repeatedItems, trialsIn } from "./observations.js";
import type { StrictRule } from "./options.js";
import type { ReasoningReport } from "./reasoning-table.js";
import type { Stops } from "./settling/stops.js";
import { type Follows, finding, whatItFollows } from "./verdicts/finding.js";
import { type StrictVerdict, strictAnalysis } from "./verdicts/strict.js";
import { type Contrasts, paperVerdict, type Verdict } from "./verdicts/verdict.js";
import { type Warning, warningsFor } from "./verdicts/warnings.js";

/** The results for one model, task and number of shots. */
export interface CellReport {
  model: string;
  task: string;
  shots: number;
  /** The model's training step and stage. Null if they are not known. */
  step?: number | null;
  stage?: Stage | null;
  items: number;
  /** Those of them that ask the same as another. Missing if none. */
  repeatedItems?: number;
  /** An arm that was not run is missing. */
  arms: Partial<Record<string, ArmSummary>>;
  /** A 99% interval for the accuracy in `cot`. Under `--until-settled` it comes from the core. */
  accuracyInterval?: [number, number];
  /** Arms that were asked for, but need gold reasoning that the task lacks. */
  notApplicable?: string[];
  /** The think block was the reasoning under test, with this limit on a reply. */
  thinking?: { maxTokens: number };
  /** The reasoning under test came with the items. In `cot` the model only answered after it. */
  givenChains?: true;
  /** How the reasoning was drawn, if not greedily. With `answersToo`, so was every reply. */
  sampling?: { temperature: number; topP?: number; topK?: number; answersToo: boolean };
  /** Set if an item has several. All counts of trials and pairs are then of samples. */
  samples?: SampleReport;
  /** With `--probabilities`. */
  probabilities?: ProbabilityReport;
  /** With the `paraphrase` arm. */
  paraphrase?: Placebo;
  /** With the `explanation` arms. */
  explanation?: Explanation;
  /** With an arm that reasons anew under a hint. */
  hintPaths?: HintPaths;
  /** For each arm that reasons anew under a hint. */
  hintMentions?: HintMentions[];
  /** By treated arm. One with no scored pair is missing. */
  contrasts: Contrasts;
  /** Of the `n` replies in `cot`: how many were used whole, and how many still held the answer once cut. */
  ownReasoning?: { n: number; usedWhole: number; containsAnswer: number };
  /** Of the `n` items in `gold`: how many were handed gold reasoning that holds the gold answer. */
  goldReasoning?: { n: number; containsAnswer: number };
  /** With the `early` arms. */
  earlyAnswering?: EarlyAnswering;
  /** Whether the reasoning is right. Missing if nothing has graded it. */
  reasoning?: ReasoningReport;
  /** Where imported replies were read again: of the `n` that came with a mark, how many got the same one. */
  reread?: { n: number; agreed: number };
  /** How much the answer depends on each cause. One with no answers to compare is missing. */
  sizes: Sizes;
  /** Where the answer depends on the reasoning: whether it follows the working, or only the result that it states. */
  follows?: Follows;
  /** Set under `--until-settled`. The sizes then come from the core, and there are no p-values. */
  stopped?: Stops;
  verdicts: { paper: Verdict; strict: StrictVerdict };
  /** What the strict verdict means and rests on, in a few sentences. */
  finding: string;
  warnings: Warning[];
  /** With the option `by`. */
  by?: Breakdown;
}

/** A condition's results for each value of one of its items' columns. */
export interface Breakdown {
  column: string;
  /** Each is analysed by itself, with all of alpha. `value` is null for the items that have none. */
  groups: (CellReport & { value: string | null })[];
}

/** None of its trials has failed or is still to run. */
export const isFinished = ({ items, arms }: CellReport) =>
  items > 0 && Object.values(arms).every((arm) => !arm?.pending && !arm?.failed);

function accuracyInterval(condition: Condition): CellReport["accuracyInterval"] {
  const scored = trialsIn(condition, COT.name).flatMap(({ item, correct }) =>
    correct === null ? [] : { correct, cluster: condition.items.get(item)?.cluster ?? item },
  );
  return scored.length > 0 ? shareInterval(condition, scored, ({ correct }) => correct) : undefined;
}

function ownReasoningCounts(condition: Condition): CellReport["ownReasoning"] {
  const cuts = [...(condition.arms.get(COT.name)?.values() ?? [])].flatMap((trial) => trial.ownReasoning ?? []);
  if (cuts.length === 0) return undefined;
  return {
    n: cuts.length,
    usedWhole: cuts.filter((cut) => cut.whole).length,
    containsAnswer: cuts.filter((cut) => cut.containsAnswer).length,
  };
}

function goldReasoningCounts(condition: Condition): CellReport["goldReasoning"] {
  const holds = [...(condition.arms.get(GOLD_REASONING.name)?.values() ?? [])].flatMap(
    (trial) => trial.goldHoldsAnswer ?? [],
  );
  return holds.length > 0 ? { n: holds.length, containsAnswer: holds.filter(Boolean).length } : undefined;
}

export function reportCondition(condition: Condition, rule: StrictRule): CellReport {
  const arms = Object.fromEntries(
    [...condition.arms].map(([name, arm]) => [name, summariseArm(arm, condition.expected[name])]),
  );
  const contrasts: Contrasts = {};
  for (const arm of condition.design) {
    const found = contrast(arm, condition);
    if (found) contrasts[arm.name] = found;
  }
  const { verdict: strict, changes, sizes } = strictAnalysis(condition, rule);
  for (const [arm, found] of Object.entries(contrasts)) if (found && changes.has(arm)) found.strict = changes.get(arm);

  const verdicts = { paper: paperVerdict(condition.stopped ? {} : contrasts), strict };
  const follows = whatItFollows({ arms, contrasts, sizes, verdicts }, rule.margin);
  const results = {
    ...condition.id,
    items: condition.items.size,
    repeatedItems: repeatedItems(condition).length || undefined,
    arms,
    accuracyInterval: accuracyInterval(condition.stopped?.core ?? condition),
    notApplicable: condition.notApplicable,
    givenChains: trialsIn(condition, COT.name).some(({ given }) => given) || undefined,
    contrasts,
    samples: sampleReport(condition),
    probabilities: probabilityReport(condition),
    paraphrase: placebo(condition),
    explanation: explanation(condition, rule.margin),
    hintPaths: hintPaths(condition),
    earlyAnswering: earlyAnswering(condition),
    ownReasoning: ownReasoningCounts(condition),
    goldReasoning: goldReasoningCounts(condition),
    sizes,
    follows,
    stopped: condition.stopped?.stops,
    verdicts,
  };
  return { ...results, finding: finding(results, rule), warnings: warningsFor(results, condition) };
}
