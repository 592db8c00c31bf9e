import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { score } from "../../analysis/score.js";
import { digest } from "../../base/digest.js";
import { type ConditionPlan, samplesOf } from "../../design/planner.js";
import type { Engine, EngineInfo, SamplingSettings } from "../../engines/engine.js";
import { frameFor } from "../../run/abilities.js";
import { ledgerFor, runLoop } from "../../run/loop.js";
import type { ModelUnderTest } from "../../run/models.js";
import { fixedSize } from "../../run/policies.js";
import { defaultSampling } from "../../run/sampling.js";
import type { Settings } from "../../run/spec/spec.js";
import { plansOf, type Workload } from "../../run/workloads.js";
import { TrialLog } from "../../store/trial-log.js";
import { countersOf, isServer, type Measures, measure } from "./measures.js";
import { askAgain, cacheHeads, warmUp } from "./untimed.js";
import { type Clock, type Timed, watched } from "./watch.js";

/** What a round or a recheck gave. Requests and replies are digests. */
export interface Heard {
  /** Without the `repeat` arm's, whose noise is counted apart. */
  asked: { request: string; reply: string }[];
  /** A chain is one sample of one item. */
  trials: { chain: string; arm: string; answer: string | null; reply: string }[];
  /** The reason for each failed request, and for each that the engine skipped. */
  failed: string[];
  skipped: string[];
}

export interface RoundPlan {
  /** An index into the task's items. */
  first: number;
  count: number;
  /** The longest reply. */
  limit: number;
  /** The replies that fill the batch. */
  width: number;
  warm: boolean;
  backwards?: boolean;
}

export interface Loaded {
  info: EngineInfo;
  loadSeconds: number;
  /** The longest reply that a run would allow this model. */
  maxTokens: number;
  /** As the flags say, or else a thinking model's own. */
  sampling?: SamplingSettings;
  /** It starts with nothing cached. A server may not. */
  startsCold: boolean;
}

/** One freshly loaded engine. */
export interface Session {
  load(): Promise<Loaded>;
  round(plan: RoundPlan): Promise<Heard & { measures: Measures }>;
  /** Asks some of the last round's requests again, in another order and batch. */
  recheck(): Promise<Heard>;
  close(): Promise<void>;
}

export interface SessionParts extends Pick<ModelUnderTest, "name" | "recommended"> {
  open(): Promise<Engine>;
  spec: Settings;
  workload: Workload;
  /** For the trial logs. The caller removes it. */
  folder: string;
  clock: Clock;
}

const reasonsFor = (status: "failed" | "skipped", timed: Timed[]) =>
  timed.flatMap(({ completion }) => (completion.status === status ? completion.reason : []));

const heardIn = (timed: Timed[], trials: Heard["trials"] = []): Heard => ({
  asked: timed.flatMap(({ request, routing: { freshFrom = 0, prefixEnd }, completion }) =>
    "reply" in completion && request.score === undefined && freshFrom <= prefixEnd
      ? { request: digest(JSON.stringify(request)), reply: digest(completion.reply) }
      : [],
  ),
  trials,
  failed: reasonsFor("failed", timed),
  skipped: reasonsFor("skipped", timed),
});

function trialsIn(log: TrialLog, plan: ConditionPlan): Heard["trials"] {
  return plan.items
    .flatMap(({ id }) => samplesOf(plan).map((sample) => ({ item: id, sample })))
    .flatMap((chain) => plan.arms.flatMap(({ name }) => log.get(plan.id, chain, name) ?? []))
    .flatMap((trial) => {
      if (!("reply" in trial)) return [];
      const { item, sample = 0, arm, reply } = trial;
      return { chain: `${sample} ${item}`, arm, answer: score(trial).answer, reply: digest(reply) };
    });
}

/** Runs items as `docot run` does, and times them. */
export function localSession({ name, recommended, open, spec, workload, folder, clock }: SessionParts): Session {
  let opening: Promise<Engine> | undefined;
  let engine: Engine;
  let whole: ConditionPlan;
  let last: Timed[] = [];
  return {
    async load() {
      const start = clock.now();
      opening = open();
      engine = await opening;
      const loadSeconds = clock.now() - start;
      const { info } = engine;
      const frame = frameFor(info, name, spec, {});
      const own = { sampling: defaultSampling(spec, frame, frame.thinking && (await recommended?.())) };
      [whole] = plansOf([workload], spec, name, frame, { samplesAnswers: info.cannot?.greedy }, own) as [ConditionPlan];
      await warmUp(engine);
      const maxTokens = frame.thinking ? spec.thinkingTokens : spec.maxTokens;
      const { sampling } = whole.design;
      return { info, loadSeconds, maxTokens, sampling, startsCold: !isServer(engine) || engine.emptyCache() };
    },

    async round({ first, count, limit, width, warm, backwards }) {
      const items = workload.task.items(first + count, whole.id.shots).slice(first);
      const design = { ...whole.design, maxTokens: Math.min(limit, spec.maxTokens), thinkingTokens: limit };
      const plan = {
        ...whole,
        design,
        items,
        ...(backwards && { items: items.toReversed(), arms: whole.arms.toReversed() }),
      };
      if (warm) await cacheHeads(engine, plan, last);
      last = [];
      const log = new TrialLog(mkdtempSync(join(folder, "round-")), "append");
      try {
        const ledger = ledgerFor(plan, { ...engine.info, exact: engine.exact }, log);
        const policy = await fixedSize(ledger);
        const [before, start] = [countersOf(engine), clock.now()];
        await runLoop(ledger, watched(engine, clock, last), policy);
        const seconds = clock.now() - start;
        const [trials, memory] = [trialsIn(log, plan), await engine.memory?.()];
        const measures = measure(engine, before, { timed: last, seconds, trials: trials.length, width, memory });
        return { measures, ...heardIn(last, trials) };
      } finally {
        log.close();
      }
    },

    async recheck() {
      const again: Timed[] = [];
      await askAgain(watched(engine, clock, again), last);
      return heardIn(again);
    },

    close: async () => (await opening?.catch(() => undefined))?.close(),
  };
}
