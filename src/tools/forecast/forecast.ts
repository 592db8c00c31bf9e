import { existsSync } from "node:fs";
import { join } from "node:path";
import { type StrictRule, strictRule } from "../../analysis/options.js";
import type { RunOptions } from "../../base/events.js";
import { availableCores } from "../../base/machine.js";
import { COT } from "../../design/arms.js";
import type { ConditionPlan } from "../../design/planner.js";
import { type ConditionId, conditionKey, trialKey } from "../../design/trial.js";
import { chatFrame } from "../../engines/chat-frame.js";
import type { Usage } from "../../engines/engine.js";
import { modelsOf, oneModel } from "../../run/models.js";
import { openManifest } from "../../run/open-manifest.js";
import { settlingRule } from "../../run/policies.js";
import type { FullSpec } from "../../run/spec/spec.js";
import { plansOf, workloadsOf } from "../../run/workloads.js";
import type { Manifest } from "../../store/manifest.js";
import { TRIALS_FILE, TrialLog } from "../../store/trial-log.js";
import { type Sensitivity, sensitivityOf } from "./sensitivity.js";
import { partsIf } from "./settling.js";
import { forecastThinking, forecastTokens, type ThinkingForecast } from "./tokens.js";

/** Work that the run folder lacks. */
export interface Cost extends Usage {
  toRun: number;
  /** Null for a server that has not worked on this folder yet. */
  seconds: number | null;
}

export interface Case extends Cost {
  items: number;
  trials: number;
}

export interface CellForecast extends ConditionId, Case {
  /** Whether the speed is that of this model's earlier work in the folder, rather than a guess for a CPU. */
  speedMeasured: boolean;
  thinking: ThinkingForecast;
  /** With `--until-settled`: if the treatments change every answer, and none. The cell's own figures are the worst case. */
  settling?: { allChange: Case; noneChange: Case };
}

export interface Forecast {
  cells: CellForecast[];
  cores: number;
  /** A GPU was asked for, which a guessed speed knows nothing of. */
  wantsGpu: boolean;
  rule: StrictRule;
  /** Of a run of a fixed size. Empty with `--until-settled`. */
  sensitivity: Sensitivity[];
}

// Rough figures from SmolLM2 on docot's own kernels: a generated token costs about three prompt tokens, and one core does this many
// prompt tokens a second for a model of one parameter.
const GENERATED_TOKEN_COST = 3;
const CORE_SPEED = 4e10;

export const costOf = ({ evaluatedTokens = 0, generatedTokens = 0 }: Partial<Usage>) =>
  evaluatedTokens + GENERATED_TOKEN_COST * generatedTokens;

export function measuredSpeed({ history }: Manifest, model: string): number | undefined {
  const work = history.findLast((entry) => entry.model === model && entry.work?.generatedTokens)?.work;
  return work?.seconds ? costOf(work) / work.seconds : undefined;
}

/** The keys of the finished trials, and the lengths of each cell's think blocks. */
function readEarlierWork(folder: string) {
  const finished = new Set<string>();
  const thoughts = new Map<string, number[]>();
  if (!existsSync(join(folder, TRIALS_FILE))) return { finished, thoughts };
  new TrialLog(folder, "read", (trial) => {
    if (trial.status !== "failed") finished.add(trialKey(trial));
    if (trial.arm !== COT.name || !("reply" in trial) || !trial.thinking || !trial.replyTokens) return;
    if (!thoughts.get(conditionKey(trial))?.push(trial.replyTokens))
      thoughts.set(conditionKey(trial), [trial.replyTokens]);
  }).close();
  return { finished, thoughts };
}

interface Conditions {
  finished: Set<string>;
  plain?: boolean;
  speed?: number;
  thinking?: number;
}

/** The parts have no item in common. */
function caseOf(parts: ConditionPlan[], { finished, plain, speed, thinking }: Conditions): Case {
  const sum = { items: 0, trials: 0, toRun: 0, evaluatedTokens: 0, reusedTokens: 0, generatedTokens: 0 };
  for (const plan of parts) {
    const samples = [...Array(plan.samples ?? 1).keys()];
    const keys = plan.items.flatMap((item) =>
      samples.flatMap((sample) =>
        plan.arms.map((arm) => trialKey({ ...plan.id, item: item.id, arm: arm.name, sample })),
      ),
    );
    const toRun = keys.filter((key) => !finished.has(key)).length;
    const { evaluatedTokens, reusedTokens, generatedTokens } = forecastTokens(plan, toRun / keys.length || 0, thinking);
    sum.items += plan.items.length;
    sum.trials += keys.length;
    sum.toRun += toRun;
    sum.evaluatedTokens += evaluatedTokens + (plain ? reusedTokens : 0);
    sum.reusedTokens += plain ? 0 : reusedTokens;
    sum.generatedTokens += generatedTokens;
  }
  return { ...sum, seconds: speed ? costOf(sum) / speed : null };
}

/** What a run would take and could show. It loads no model and writes no run folder. */
export async function forecast(spec: FullSpec, given: RunOptions = {}): Promise<Forecast> {
  const options = { ...given, offline: spec.offline };
  const workloads = await workloadsOf(spec, options);
  const manifest = openManifest(spec, spec.rewriter && (await oneModel(spec.rewriter, spec, options)).name);
  const { finished, thoughts } = readEarlierWork(spec.out);
  const stopping = settlingRule(spec, manifest.spec);
  const cores = availableCores();
  const cells: CellForecast[] = [];
  for (const model of await modelsOf(spec.models, spec, options)) {
    await model.check?.();
    const known = manifest.models.find(({ source }) => source === model.source);
    const name = known?.name ?? model.name;
    const measured = measuredSpeed(manifest, name);
    const parameters = measured ? undefined : await model.roughParameters?.();
    const speed = measured ?? (parameters && (CORE_SPEED * cores) / parameters);
    for (const plan of plansOf(workloads, spec, name, chatFrame({ template: null }, name))) {
      const thinking = forecastThinking(model.source, known, thoughts.get(conditionKey(plan.id)) ?? [], spec);
      const conditions = { finished, plain: spec.plain, speed, thinking: thinking.tokens };
      const parts = stopping && partsIf(plan, stopping);
      cells.push({
        ...plan.id,
        ...caseOf(parts?.never ?? [plan], conditions),
        speedMeasured: Boolean(measured),
        thinking,
        settling: parts && {
          allChange: caseOf(parts.allChange, conditions),
          noneChange: caseOf(parts.noneChange, conditions),
        },
      });
    }
  }
  const rule = strictRule(manifest.spec);
  const wantsGpu = !["auto", "off"].includes(spec.gpu ?? "auto");
  if (stopping) return { cells, cores, wantsGpu, rule, sensitivity: [] };
  // The verdicts will rest on all the shards together.
  const whole = spec.shard ? await workloadsOf({ ...spec, shard: undefined }, { offline: spec.offline }) : workloads;
  const tasks = new Map(whole.map((workload) => [workload.task.name, workload]));
  const sensitivity = [...tasks].map(([task, { items, arms }]) => sensitivityOf(task, items, arms, rule));
  return { cells, cores, wantsGpu, rule, sensitivity };
}
