import { type RunOptions, retelling } from "../base/events.js";
import { DOCOT_VERSION } from "../base/installation.js";
import { describeHardware } from "../base/machine.js";
import { paced } from "../base/pace.js";
import { ARMS } from "../design/arms.js";
import type { ConditionPlan, ModelIdentity } from "../design/planner.js";
import { forScoring } from "../design/scores.js";
import { conditionName, type StoredTrial } from "../design/trial.js";
import { chatFrame } from "../engines/chat-frame.js";
import type { Engine, EngineInfo } from "../engines/engine.js";
import type { Manifest, Settling } from "../store/manifest.js";
import { CUSTOM } from "../tasks/formats/custom.js";
import { type Ledger, ledgerFor, type Policy, runLoop } from "./loop.js";
import { fixedSize, NO_WORK, settlingOf, settlingRule, UntilSettled } from "./policies.js";
import type { Rewriter } from "./rewriting.js";
import type { RunFolder } from "./run-folder.js";
import { requireSameSampling } from "./sampling.js";
import type { FullSpec } from "./spec/spec.js";
import { commandFor, covers, settlingBeside } from "./stopping.js";
import { plansOf, type Workload } from "./workloads.js";

/** What all the models of one command share. */
export interface Run extends RunOptions {
  spec: FullSpec;
  workloads: Workload[];
  folder: RunFolder;
  rewriter?: Rewriter;
}

/** A model as the folder or its engine describes it. */
export type Described = ModelIdentity &
  Pick<EngineInfo, "template" | "chatOnly" | "cannot"> & {
    exact?: boolean;
    /** It is not loaded, so `exact` is only taken for granted. */
    recorded?: boolean;
  };

/** One condition, with the work that its stored trials leave. */
export interface OpenCondition {
  ledger: Ledger;
  policy: Policy;
  /** Set if it stops when settled. */
  settling?: Settling;
  /** Nothing is to be done, since the folder holds this stopped run, which is larger. */
  larger?: Settling;
}

const tokensSoFar = ({ usage }: Engine) => usage.evaluatedTokens + usage.generatedTokens;

const notify = ({ onEvent }: Run, { id }: ConditionPlan, message: string) =>
  onEvent?.({ type: "notice", message: `${conditionName(id)}: ${message}` });

const policyOf = ({ folder, signal }: Run, ledger: Ledger, settling: Settling | undefined) =>
  settling
    ? UntilSettled.open(ledger, settling, [...ARMS, ...(folder.manifest.customArms ?? [])], signal)
    : fixedSize(ledger, signal);

/** Checks a model's stored trials against this run, and finds the work that is left. It writes nothing. */
export async function openConditions(run: Run, name: string, model: Described): Promise<OpenCondition[]> {
  const { spec, folder, signal, rewriter } = run;
  const rule = settlingRule(spec, folder.manifest.spec);
  const more = { rewritten: rewriter?.textOf, samplesAnswers: model.cannot?.greedy };
  const stored = folder.manifest.models.find((one) => one.name === name);
  if (stored) requireSameSampling(spec, stored);
  const conditions: OpenCondition[] = [];
  for (const plan of plansOf(run.workloads, spec, name, chatFrame(model, name, spec), more, stored)) {
    folder.checkCondition(plan);
    const ledgerOf = () => ledgerFor(plan, model, folder.log, rewriter?.failed);
    const ledger = ledgerOf();
    const policy = await fixedSize(ledger, signal);
    const asked = rule && { ...settlingOf(plan, rule), exact: model.exact === true && !model.recorded };
    const settling = asked ? settlingBeside(asked, folder.recordOf(plan.id), folder.itemsRun(plan.id)) : "fixed";
    if (settling === "fixed") conditions.push({ ledger, policy });
    else if (settling === "larger") conditions.push({ ledger, policy: NO_WORK, larger: folder.settlingOf(plan.id) });
    else {
      const own = ledgerOf();
      conditions.push({ ledger: own, settling, policy: await policyOf(run, own, settling) });
    }
  }
  return conditions;
}

export const hasWork = (conditions: OpenCondition[]) => conditions.some(({ policy }) => policy.trialsLeft > 0);

/** Brings stored trials up to date with their items' aliases and a program's own reader. That costs no inference. */
async function rescore({ plan: { id, design, items, arms }, log }: Ledger, signal?: AbortSignal): Promise<void> {
  const names = [...new Set([...arms, ...ARMS].map(({ name }) => name))];
  for await (const item of paced(items, signal)) {
    const hadAliases = () => log.get(id, { item: item.id }, names[0] ?? "")?.aliases;
    if (design.task.format.name !== CUSTOM.name && !item.aliases && !hadAliases()) continue;
    for (let sample = 0; ; sample++) {
      const done: StoredTrial[] = [];
      for (const stored of names.flatMap((name) => log.get(id, { item: item.id, sample }, name) ?? [])) {
        const fresh = forScoring(design, item, stored, () => done);
        if (JSON.stringify(fresh) !== JSON.stringify(stored)) log.append(fresh);
        done.push(fresh);
      }
      if (done.length === 0) break;
    }
  }
}

const staysLarger = (settling: Settling) =>
  `the report stays that of the folder's larger --until-settled run. Go on with it by giving ${commandFor(settling)}, or give this run another --out.`;

/** A stopped condition becomes one of a fixed size only once it has all the trials that it could have run. */
function completeStopped(run: Run, plan: ConditionPlan): void {
  const settling = run.folder.settlingOf(plan.id);
  if (!settling) return;
  const done = {
    order: plan.items.map(({ id }) => id),
    arms: plan.arms.map(({ name }) => name),
    samples: plan.samples,
  };
  if (covers(done, settling)) {
    run.folder.setSettling(plan.id, undefined);
    run.folder.saveManifest();
  } else notify(run, plan, staysLarger(settling));
}

/** Gives the rewriter's jobs that some trials wait for. */
async function runCondition(run: Run, { ledger, policy, settling }: OpenCondition, engine: Engine): Promise<string[]> {
  const { plan, repeats } = ledger;
  const [label, tokensBefore, { sampling }] = [conditionName(plan.id), tokensSoFar(engine), repeats];
  let done = 0;
  const tell = (total: number) =>
    run.onEvent?.({
      type: "progress",
      label,
      unit: "trials",
      done,
      total,
      tokens: tokensSoFar(engine) - tokensBefore,
      edges: policy.edges,
    });
  // Trials under way still end after the last stop.
  const total = () => (settling ? done + Math.max(1, policy.trialsLeft) : policy.trialsLeft);
  tell(total());
  const loop = runLoop(ledger, engine, policy, () => {
    done++;
    tell(total());
  });
  const jobs = await retelling(loop, () => tell(total()));
  if (done !== total()) tell(done);
  if (repeats.sampling === sampling) return jobs;
  notify(run, plan, "repeat gave another reply than control, so it runs on all items.");
  return runCondition(run, { ledger, settling, policy: await policyOf(run, ledger, settling) }, engine);
}

/** Records what is asked for, and runs what is left. It needs an engine only if there is any. Gives the rewriter's jobs. */
export async function runConditions(run: Run, conditions: OpenCondition[], engine?: Engine): Promise<string[]> {
  const { folder } = run;
  const entry: Manifest["history"][number] = {
    model: conditions[0]?.ledger.plan.id.model ?? "",
    startedAt: new Date().toISOString(),
    versions: { docot: DOCOT_VERSION, node: process.versions.node },
    hardware: describeHardware(),
    settings: engine?.info.settings ?? {},
  };
  if (hasWork(conditions)) folder.manifest.history.push(entry);
  for (const { ledger, settling, larger } of conditions) if (!larger) folder.expect(ledger.plan, settling);
  folder.saveManifest();
  for (const { ledger } of conditions) await rescore(ledger, run.signal);
  await folder.metrics.save(run.signal);

  const start = performance.now();
  const jobs: string[][] = [];
  for (const condition of conditions) {
    const { ledger, policy, settling, larger } = condition;
    const { plan } = ledger;
    if (larger) {
      notify(run, plan, staysLarger(larger));
      continue;
    }
    const reused = plan.items.length * plan.arms.length * (plan.samples ?? 1) - policy.trialsLeft;
    if (!settling && reused > 0) notify(run, plan, `${reused} trials are already done, ${policy.trialsLeft} to run.`);
    if (settling && policy.trialsLeft === 0) notify(run, plan, "the trials that are already done are enough.");
    jobs.push(engine && policy.trialsLeft > 0 ? await runCondition(run, condition, engine) : []);
    if (!settling && jobs.at(-1)?.length === 0) completeStopped(run, plan);
    await folder.metrics.save(run.signal);
  }
  const passes = engine?.passes && { passes: engine.passes.count, rows: engine.passes.rows };
  entry.work = { seconds: Math.round(performance.now() - start) / 1000, ...engine?.usage, ...passes };
  folder.saveManifest();
  return jobs.flat();
}
