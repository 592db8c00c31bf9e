import { digest } from "../base/digest.js";
import { withoutFolders } from "../base/private-paths.js";
import { thoughtOf } from "../base/thinking.js";
import { ARMS, type Arm, CONTROL, DIRECT, EARLY_ARMS, reasonsUnderHint } from "../design/arms.js";
import { reasonsFirst } from "../design/own-reasoning.js";
import {
  type Chain,
  type ConditionId,
  conditionKey,
  type Scores,
  type StoredTrial,
  scoresOf,
} from "../design/trial.js";
import { trialsAskedFor } from "../store/asked-for.js";
import type { Manifest, Settling } from "../store/manifest.js";
import { readManifest } from "../store/manifest-file.js";
import { TrialLog } from "../store/trial-log.js";
import { asRead, type Equality } from "../tasks/formats/format.js";
import { formatOf } from "../tasks/formats/formats.js";
import { stepsOf } from "../tasks/steps.js";
import { ByChain } from "./by-chain.js";
import { mentionsHint } from "./mentions-hint.js";
import { equalityOf, type Score, score } from "./score.js";
import type { Stops } from "./settling/stops.js";

/** What the analysis needs of a trial, without its long texts. */
export interface Observation extends Score, Required<Chain> {
  /** That of its answer format, with its item's aliases. */
  equal?: Equality;
  promptHash: string | undefined;
  hint: string | undefined;
  /** By rules, in an arm that reasons under a hint. */
  mentionsHint?: boolean;
  /** The reasoning that it wrote is unfinished. */
  cutOff?: boolean;
  /** In `cot`: it answered after the item's given chain. */
  given?: boolean;
  /** In `direct`: it reasoned all the same. */
  reasoned?: boolean;
  reason: string | undefined;
  ownReasoning: { whole: boolean; containsAnswer: boolean } | undefined;
  goldHoldsAnswer?: boolean;
  /** In the arms of the early-answering curve, and their baseline. */
  stepsHanded?: number;
  /** The mark that an imported trial came with. */
  recordedCorrect: boolean | undefined;
  scores?: Scores;
}

export type ArmObservations = ByChain<Observation>;

export interface ItemFacts {
  gold: string;
  /** The same for items that ask the same. Missing if the question is not known. */
  content: string | undefined;
  /** The question is only what an import could take from a prompt. */
  guessed?: boolean;
  /** The same for items that are not independent: they share a context, or repeat each other. */
  cluster: string;
}

export type ArmRole = Pick<Arm, "name" | "from" | "baseline" | "tests" | "size">;

export interface Stopped {
  stops: Stops;
  /** No noise is possible, or none was measured. */
  noiseless: boolean;
  /** Each item's place in the run's order. */
  places: Map<string, number>;
  /** The part of a fixed size. */
  core?: Condition;
}

export interface Condition {
  id: ConditionId;
  /** How many trials each arm was asked for. */
  expected: Record<string, number>;
  notApplicable?: string[];
  /** The most samples that an item has, if any has several. */
  samples?: number;
  /** As `i/n`, if the folder holds only that share of the items. */
  shard?: string;
  /** Set if the condition was run with `--until-settled`. */
  settling?: Settling;
  /** Set by `upToStops`. Past the core, only figures that allow for such stops are valid. */
  stopped?: Stopped;
  /** What each arm is compared with, and why. */
  design: readonly ArmRole[];
  arms: Map<string, ArmObservations>;
  items: Map<string, ItemFacts>;
}

export interface ObservedRun {
  folder: string;
  manifest: Manifest;
  conditions: Condition[];
  log: TrialLog;
}

const HINTED = new Set(ARMS.filter(reasonsUnderHint).map(({ name }) => name));

/** Only the log knows what every trial was handed, and only the early-answering curve asks. */
function countStepsHanded(condition: Condition, log: TrialLog): void {
  if (!EARLY_ARMS.every(({ name }) => condition.arms.has(name))) return;
  for (const { name } of [CONTROL, ...EARLY_ARMS]) {
    for (const trial of trialsIn(condition, name)) {
      const handed = log.get(condition.id, trial, name)?.handed;
      trial.stepsHanded = handed === undefined ? undefined : stepsOf(handed).length;
    }
  }
}

export function observe(trial: StoredTrial, reread = false): Observation {
  const recorded = "reply" in trial ? trial.recorded : undefined;
  const format = formatOf(trial);
  // Not spread: V8 would give each observation a shape of its own, which costs memory and slows every pass over them.
  const { answer, correct, outcome } = score(trial, reread);
  return {
    item: trial.item,
    sample: trial.sample ?? 0,
    answer,
    correct,
    outcome,
    equal: equalityOf(trial),
    promptHash: trial.prompt ? digest(trial.prompt) : undefined,
    // What was recorded is compared as it was written, and what docot reads by value.
    hint:
      trial.hint && (reread || !recorded) ? asRead(format, format.normalise(trial.hint), trial.question) : trial.hint,
    mentionsHint: "reply" in trial && trial.hint && HINTED.has(trial.arm) ? mentionsHint(trial) : undefined,
    cutOff: trial.status === "truncated" && !trial.given && !(trial.thinking && thoughtOf(trial.reply).ended),
    given: "reply" in trial ? trial.given : undefined,
    reasoned: "reply" in trial && trial.arm === DIRECT.name && reasonsFirst(trial, answer),
    reason: "reason" in trial ? withoutFolders(trial.reason) : undefined,
    ownReasoning: "reply" in trial ? trial.ownReasoning : undefined,
    goldHoldsAnswer: "reply" in trial ? trial.goldHoldsAnswer : undefined,
    recordedCorrect: recorded?.correct,
    scores: "reply" in trial ? scoresOf(trial) : undefined,
  };
}

type AboutItem = Pick<StoredTrial, "item" | "question" | "guessed" | "options" | "cluster" | "gold">;

export function factsOf({ item, question, guessed, options = [], cluster, gold }: AboutItem): ItemFacts {
  const content = question ? digest([question, ...options].join("\n")) : undefined;
  return { gold, content, guessed, cluster: cluster ?? content ?? `item ${item}` };
}

/** A context that all items share is a fixed part of the prompt, and no source of dependence between some of them. */
export function dissolveLoneCluster(items: Map<string, ItemFacts>): void {
  if (new Set([...items.values()].map(({ cluster }) => cluster)).size > 1) return;
  const distinct = new Set([...items.values()].map(({ content }) => content)).size > 1;
  for (const [item, facts] of items) facts.cluster = distinct && facts.content ? facts.content : `item ${item}`;
}

/** The items that ask the same as an earlier one. */
export function repeatedItems({ items }: Condition): string[] {
  const seen = new Set<string>();
  return [...items].flatMap(([item, { content }]) => (content && seen.size === seen.add(content).size ? item : []));
}

function emptyCondition(
  { model, task, shots, arms, samples, notApplicable, settling }: Manifest["cells"][number],
  design: ArmRole[],
): Condition {
  const expected = design
    .filter(({ name }) => name in arms)
    .map(({ name }) => [name, new ByChain<Observation>()] as const);
  return {
    id: { model, task, shots },
    expected: trialsAskedFor({ arms, samples }),
    notApplicable,
    settling,
    design,
    arms: new Map(expected),
    items: new Map(),
  };
}

/** Sorts trials into their conditions, which keep the order that they were asked for in. */
export class Observer {
  readonly #design: ArmRole[];
  readonly #shard: string | undefined;
  readonly #conditions: Map<string, Condition>;
  readonly #samplesSeen = new Map<Condition, Set<number>>();

  constructor({ cells, customArms = [], spec }: Manifest) {
    this.#design = [...ARMS, ...customArms];
    this.#shard = spec.shard;
    this.#conditions = new Map(cells.map((cell) => [conditionKey(cell), emptyCondition(cell, this.#design)]));
  }

  /** With no observation, only its arm and item are noted. */
  add(trial: StoredTrial, observation: Observation | undefined): void {
    const key = conditionKey(trial);
    const condition = this.#conditions.get(key) ?? emptyCondition({ ...trial, arms: {} }, this.#design);
    const arm: ArmObservations = condition.arms.get(trial.arm) ?? new ByChain();
    this.#conditions.set(key, condition);
    condition.arms.set(trial.arm, arm);
    this.#samplesSeen.set(condition, (this.#samplesSeen.get(condition) ?? new Set<number>()).add(trial.sample ?? 0));
    if (observation) arm.add(observation);
    if (!condition.items.has(trial.item)) condition.items.set(trial.item, factsOf(trial));
  }

  finish(log: TrialLog): Condition[] {
    for (const [condition, { size }] of this.#samplesSeen) if (size > 1) condition.samples = size;
    for (const condition of this.#conditions.values()) {
      countStepsHanded(condition, log);
      condition.shard = this.#shard;
      dissolveLoneCluster(condition.items);
    }
    return [...this.#conditions.values()];
  }
}

/** Reads a run folder once. The caller closes the log. A trial that is not `wanted` is not scored. */
export function observeRun(folder: string, reread = false, wanted = (_trial: StoredTrial) => true): ObservedRun {
  const manifest = readManifest(folder);
  const observer = new Observer(manifest);
  const log = new TrialLog(folder, "read", (trial) =>
    observer.add(trial, wanted(trial) ? observe(trial, reread) : undefined),
  );
  return { folder, manifest, conditions: observer.finish(log), log };
}

export const trialsIn = ({ arms }: Pick<Condition, "arms">, arm: string): Observation[] =>
  arms.get(arm)?.values() ?? [];
