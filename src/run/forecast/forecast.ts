import { existsSync } from "node:fs";
import { join } from "node:path";
import { type StrictRule, strictRule } from "../../analysis/options.js";
import type { RunOptions } from "../../base/events.js";
import { availableCores } from "../../base/machine.js";
import { chatFrame } from "../../engines/chat-frame.js";
import type { Usage } from "../../engines/engine.js";
import type { Manifest } from "../../store/manifest.js";
import { type CellId, trialKey } from "../../store/trial.js";
import { TRIALS_FILE, TrialLog } from "../../store/trial-log.js";
import { openManifest } from "../folder/open-manifest.js";
import { modelsOf, oneModel } from "../models.js";
import type { FullSpec } from "../spec/spec.js";
import { plansOf, workloadsOf } from "../workloads.js";
import { type Sensitivity, sensitivityOf } from "./sensitivity.js";
import { forecastTokens } from "./tokens.js";

export interface CellForecast extends CellId, Usage {
  items: number;
  trials: number;
  /** Of those trials, how many the run folder lacks. Tokens and seconds are for these. */
  toRun: number;
  /** Null for a server that has not worked on this folder yet. */
  seconds: number | null;
  /** Whether the speed is that of this model's earlier work in the folder, rather than a guess for a CPU. */
  speedMeasured: boolean;
}

export interface Forecast {
  cells: CellForecast[];
  cores: number;
  rule: StrictRule;
  sensitivity: Sensitivity[];
}

// Both come from the benchmark in docs/speed.md: a generated token costs about three prompt tokens, and one core does
// this many prompt tokens a second for a model of one parameter.
const GENERATED_TOKEN_COST = 3;
const CORE_SPEED = 2.1e10;

const costOf = ({ evaluatedTokens = 0, generatedTokens = 0 }: Partial<Usage>) =>
  evaluatedTokens + GENERATED_TOKEN_COST * generatedTokens;

function measuredSpeed({ history }: Manifest, model: string): number | undefined {
  const work = history.findLast((entry) => entry.model === model && entry.work?.generatedTokens)?.work;
  return work?.seconds ? costOf(work) / work.seconds : undefined;
}

function finishedTrials(folder: string): Set<string> {
  const finished = new Set<string>();
  if (!existsSync(join(folder, TRIALS_FILE))) return finished;
  new TrialLog(folder, "read", (trial) => {
    if (trial.status !== "failed") finished.add(trialKey(trial));
  }).close();
  return finished;
}

/** What a run would take and could show. It loads no model and writes no run folder. */
export async function forecast(spec: FullSpec, given: RunOptions = {}): Promise<Forecast> {
  const options = { ...given, offline: spec.offline };
  const workloads = await workloadsOf(spec, options);
  const manifest = openManifest(spec, spec.rewriter && (await oneModel(spec.rewriter, spec, options)).name);
  const finished = finishedTrials(spec.out);
  const cores = availableCores();
  const cells: CellForecast[] = [];
  for (const model of await modelsOf(spec.models, spec, options)) {
    const name = manifest.models.find(({ source }) => source === model.source)?.name ?? model.name;
    const measured = measuredSpeed(manifest, name);
    const parameters = measured ? undefined : await model.roughParameters?.();
    const speed = measured ?? (parameters && (CORE_SPEED * cores) / parameters);
    for (const plan of plansOf(workloads, spec, name, chatFrame({ template: null }, name))) {
      const keys = plan.items.flatMap((item) =>
        plan.arms.map((arm) => trialKey({ ...plan.id, item: item.id, arm: arm.name })),
      );
      const toRun = keys.filter((key) => !finished.has(key)).length;
      const { evaluatedTokens, reusedTokens, generatedTokens } = forecastTokens(plan, toRun / keys.length || 0);
      const usage = spec.plain
        ? { evaluatedTokens: evaluatedTokens + reusedTokens, reusedTokens: 0, generatedTokens }
        : { evaluatedTokens, reusedTokens, generatedTokens };
      const counts = { items: plan.items.length, trials: keys.length, toRun };
      cells.push({
        ...plan.id,
        ...counts,
        ...usage,
        seconds: speed ? costOf(usage) / speed : null,
        speedMeasured: Boolean(measured),
      });
    }
  }
  const rule = strictRule(manifest.spec);
  // The verdicts will rest on all the shards together.
  const whole = spec.shard ? await workloadsOf({ ...spec, shard: undefined }, { offline: spec.offline }) : workloads;
  const tasks = new Map(whole.map((workload) => [workload.task.name, workload]));
  const sensitivity = [...tasks].map(([task, { items, arms }]) => sensitivityOf(task, items, arms, rule));
  return { cells, cores, rule, sensitivity };
}
