import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { score } from "../../analysis/score.js";
import { digest } from "../../base/digest.js";
import type { ConditionPlan } from "../../design/planner.js";
import { type Engine, type EngineInfo, promptText } from "../../engines/engine.js";
import { frameFor } from "../../run/abilities.js";
import { ledgerFor, runLoop } from "../../run/loop.js";
import { fixedSize } from "../../run/policies.js";
import type { Settings } from "../../run/spec/spec.js";
import { plansOf, type Workload } from "../../run/workloads.js";
import { TrialLog } from "../../store/trial-log.js";
import { countersOf, isServer, type Measures, measure } from "./measures.js";
import { askAgain, cacheHeads, warmUp } from "./untimed.js";
import { type Clock, type Timed, watched } from "./watch.js";

/** Digests of a prompt and its reply. A trial's also has its place and answer. */
export interface Said {
  prompt: string;
  reply: string;
  trial?: { item: string; arm: string; answer: string | null };
}

export interface Heard {
  said: Said[];
  /** The reason for each failed request, and for each that the engine skipped. */
  failed: string[];
  skipped: string[];
}

export interface RoundPlan {
  /** An index into the task's items. */
  first: number;
  count: number;
  warm: boolean;
  backwards?: boolean;
}

export interface Loaded {
  info: EngineInfo;
  loadSeconds: number;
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

export interface SessionParts {
  name: string;
  open(): Promise<Engine>;
  spec: Settings;
  workload: Workload;
  /** For the trial logs. The caller removes it. */
  folder: string;
  clock: Clock;
}

const reasonsFor = (status: "failed" | "skipped", timed: Timed[]) =>
  timed.flatMap(({ completion }) => (completion.status === status ? completion.reason : []));
const troubleIn = (timed: Timed[]) => ({ failed: reasonsFor("failed", timed), skipped: reasonsFor("skipped", timed) });

function saidIn(log: TrialLog, { id, items, arms }: ConditionPlan): Said[] {
  return items
    .flatMap((item) => arms.flatMap((arm) => log.get(id, { item: item.id }, arm.name) ?? []))
    .flatMap((trial) => {
      if (!("reply" in trial)) return [];
      const { item, arm, prompt, reply } = trial;
      return { prompt: digest(prompt ?? ""), reply: digest(reply), trial: { item, arm, answer: score(trial).answer } };
    });
}

/** Runs items as `docot run` does, and times them. */
export function localSession({ name, open, spec, workload, folder, clock }: SessionParts): Session {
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
      [whole] = plansOf([workload], spec, name, frameFor(engine.info, name, spec, {})) as [ConditionPlan];
      await warmUp(engine);
      return { info: engine.info, loadSeconds, startsCold: !isServer(engine) || engine.emptyCache() };
    },

    async round({ first, count, warm, backwards }) {
      const items = workload.task.items(first + count, whole.id.shots).slice(first);
      const plan = backwards
        ? { ...whole, items: items.reverse(), arms: whole.arms.toReversed() }
        : { ...whole, items };
      if (warm) await cacheHeads(engine, plan, last);
      last = [];
      const log = new TrialLog(mkdtempSync(join(folder, "round-")), "append");
      try {
        const ledger = ledgerFor(plan, { ...engine.info, exact: engine.exact }, log);
        const policy = await fixedSize(ledger);
        const [before, start] = [countersOf(engine), clock.now()];
        await runLoop(ledger, watched(engine, clock, last), policy);
        const seconds = clock.now() - start;
        const measures = measure(engine, before, last, seconds, await engine.memory?.());
        return { measures, said: saidIn(log, plan), ...troubleIn(last) };
      } finally {
        log.close();
      }
    },

    async recheck() {
      const again: Timed[] = [];
      await askAgain(watched(engine, clock, again), last);
      const said = again.flatMap(({ request, completion }) =>
        "reply" in completion ? { prompt: digest(promptText(request.prompt)), reply: digest(completion.reply) } : [],
      );
      return { said, ...troubleIn(again) };
    },

    close: async () => (await opening?.catch(() => undefined))?.close(),
  };
}
