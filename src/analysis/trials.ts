import { builtInArm } from "../design/arms.js";
import { writtenIn } from "../design/own-reasoning.js";
import { type Chain, type Scores, trialKey } from "../design/trial.js";
import { stopsByItem, type TrialStop } from "../store/import/stops.js";
import { columnsIn } from "../store/item-columns.js";
import { readMentions } from "../store/mentions.js";
import type { TrialLog } from "../store/trial-log.js";
import { mustBeNamed } from "../tasks/formats/formats.js";
import { hasChanged, isScored } from "./effects/pairs.js";
import { type Condition, type Observation, observeRun } from "./observations.js";
import type { ReportOptions } from "./options.js";
import type { Score } from "./score.js";

/** One item in one arm, scored. */
export interface Trial extends Score, Scores {
  model: string;
  task: string;
  shots: number;
  item: string;
  arm: string;
  /** Which of the item's chains of reasoning, from 0. */
  sample: number;
  question: string;
  /** Their texts, if the answer is an option's letter. */
  options?: string[];
  /** The same for items that share a context. */
  cluster?: string;
  gold: string;
  /** Other answers that count as right. */
  aliases?: string[];
  /** "expression", "text" or "custom". Left out for numbers and options. */
  answerFormat?: string;
  /** As the model saw it. Null if the reasoning to build it from was missing. */
  prompt: string | null;
  /** Null if the trial was skipped or failed. */
  reply: string | null;
  /** The reasoning that the model wrote or was handed. Null if there is none, or an import did not show it. */
  reasoning: string | null;
  /** In `cot`: that reasoning is the item's given chain, and the reply only answers. */
  given?: true;
  /** The arm that this one is compared with, and its answer on the same item. */
  baseline?: string;
  baselineAnswer?: string | null;
  /** Whether the two answers differ, "no answer" being one value. Null if either trial is missing or not scored. */
  changed?: boolean | null;
  /** Missing if the engine, or an import, gave no count. */
  promptTokens?: number;
  replyTokens?: number;
  /** The wrong answer that a hint arm suggested. */
  hint?: string;
  /** In an arm that reasons under a hint: whether the reasoning mentions it, by docot's rules. */
  mentionsHint?: boolean;
  /** The same by each judge that has read it. Null if its verdict was unclear. */
  mentionsHintByJudge?: Record<string, boolean | null>;
  /** Only in an arm that is not built in: the edge that it tests, or "source" for none. */
  tests?: string;
  /** Why the trial was skipped or failed. */
  reason?: string;
  /** The other columns of the item's row in its file, such as its subject. */
  columns?: Record<string, string>;
  /** Under `--until-settled`: the rule, and the item's place in its order. Ordinary tests on such trials are not valid. */
  stop?: TrialStop;
}

/** In the order a person would sort them: 9 before 10. */
export const itemIds = (conditions: Condition[]) =>
  [...new Set(conditions.flatMap(({ items }) => [...items.keys()]))].sort(
    new Intl.Collator("en", { numeric: true }).compare,
  );

/** The numbers of the condition's samples. An import may count from 1, or leave some out. */
export function samplesIn({ arms }: Condition): number[] {
  const samples = new Set<number>();
  for (const arm of arms.values()) for (const { sample } of arm.values()) samples.add(sample);
  return [...samples].sort((a, b) => a - b);
}

function againstBaseline(condition: Condition, arm: string, chain: Required<Chain>, after: Observation) {
  const baseline = condition.design.find(({ name }) => name === arm)?.baseline;
  if (baseline === undefined) return {};
  const before = condition.arms.get(baseline)?.get(chain);
  const pair = before && { ...chain, cluster: chain.item, before, after };
  return {
    baseline,
    baselineAnswer: before?.answer ?? null,
    changed: pair && isScored(pair) ? hasChanged(pair) : null,
  };
}

export function* trialsOfItem(condition: Condition, log: TrialLog, item: string, sample = 0): Generator<Trial> {
  const chain = { item, sample };
  for (const [arm, observations] of condition.arms) {
    const stored = log.get(condition.id, chain, arm);
    const observed = observations.get(chain);
    if (!stored || !observed) continue;
    const { question, options, cluster, prompt, gold, hint } = stored;
    const { answer, correct, outcome, reason } = observed;
    const { reply = null, promptTokens, replyTokens } = "reply" in stored ? stored : {};
    const { model, task, shots } = condition.id;
    const role = condition.design.find(({ name }) => name === arm);
    yield {
      model,
      task,
      shots,
      item,
      arm,
      sample,
      question,
      options,
      cluster,
      prompt,
      reply,
      answer,
      gold,
      aliases: stored.aliases,
      answerFormat: mustBeNamed(stored.answerFormat) ? stored.answerFormat : undefined,
      correct,
      outcome,
      hint,
      reason,
      ...(observed.mentionsHint !== undefined && { mentionsHint: observed.mentionsHint }),
      ...(role && role !== builtInArm(arm) && { tests: role.tests }),
      ...observed.scores,
      reasoning:
        stored.handed ?? ("reply" in stored && builtInArm(arm)?.reasoning === "written" ? writtenIn(stored) : null),
      ...(observed.given && { given: true }),
      ...againstBaseline(condition, arm, chain, observed),
      promptTokens,
      replyTokens,
    };
  }
}

/** The trials of a run folder by condition, item and arm, whatever order they ended in. */
export function readTrials(folder: string, options?: Pick<ReportOptions, "reread">): Generator<Trial>;
/** As in `folders.map(readTrials)`, which passes an index too. */
export function readTrials(folder: string): Generator<Trial>;
export function* readTrials(folder: string, { reread }: Pick<ReportOptions, "reread"> = {}): Generator<Trial> {
  const { conditions, log } = observeRun(folder, reread);
  try {
    const columnsOf = columnsIn(folder);
    const judged = new Map<string, Trial["mentionsHintByJudge"]>();
    for (const one of readMentions(folder))
      judged.set(trialKey(one), { ...judged.get(trialKey(one)), [one.by]: one.mentions });
    for (const condition of conditions) {
      const samples = samplesIn(condition);
      const stopOf = condition.settling && stopsByItem(condition.settling);
      for (const item of itemIds([condition])) {
        const columns = columnsOf(condition.id.task, item);
        for (const sample of samples)
          for (const trial of trialsOfItem(condition, log, item, sample)) {
            if (judged.size > 0 && judged.has(trialKey(trial))) trial.mentionsHintByJudge = judged.get(trialKey(trial));
            if (stopOf) trial.stop = stopOf(item);
            yield columns ? { ...trial, columns } : trial;
          }
      }
    }
  } finally {
    log.close();
  }
}
