import type { ConditionPlan } from "../../design/planner.js";
import { imaginedTrials } from "../../design/request.js";
import { type Completion, type Engine, promptText } from "../../engines/engine.js";
import { workersOf } from "./axes.js";
import type { Timed } from "./watch.js";

const WARM_UP_TEXT = "Count on from here: 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,";
// A head does not depend on the reasoning, but an arm that needs some is not planned without it.
const ANY_REASONING = "1 + 1 = 2.\n2 + 2 = 4.\nAnswer: 4";
const RECHECKED_SHARE = 0.1;
const RECHECK_BATCHES = 4;

async function allSucceed(requests: Promise<Completion>[]): Promise<void> {
  for (const completion of await Promise.all(requests))
    if (completion.status === "failed") throw new Error(`A request to warm up failed: ${completion.reason}`);
}

/** Starts each worker's kernels, on a text that shares nothing with the workload. */
export async function warmUp(engine: Engine): Promise<void> {
  const request = { prompt: { before: "", message: WARM_UP_TEXT, after: "", prefill: "" }, maxTokens: 16, stop: [] };
  const ask = (_: unknown, worker: number) => engine.complete(request, { group: `warm-up ${worker}`, prefixEnd: 0 });
  await allSucceed(Array.from({ length: workersOf(engine.info) }, ask));
}

/** Has the engine evaluate those of a plan's heads that none of the `earlier` requests had, and nothing of its items. */
export async function cacheHeads(
  engine: Engine,
  { design, items, arms }: ConditionPlan,
  earlier: Timed[],
): Promise<void> {
  const seen = new Set(earlier.map(({ request, routing }) => promptText(request.prompt).slice(0, routing.prefixEnd)));
  const requests = [];
  for (const [, planned] of items.flatMap((item) => imaginedTrials(design, item, arms, ANY_REASONING))) {
    if (!("request" in planned)) continue;
    const { prefixEnd } = planned.routing;
    const { before, message } = planned.request.prompt;
    const shared = message.slice(0, prefixEnd - before.length);
    if (seen.has(before + shared)) continue;
    seen.add(before + shared);
    const prompt = { before, message: `${shared}?`, after: "", prefill: "" };
    requests.push(engine.complete({ prompt, maxTokens: 16, stop: [] }, { group: `head ${seen.size}`, prefixEnd }));
  }
  await allSucceed(requests);
}

/** Asks a sample of the requests again: backwards, in narrow batches, and with nothing cached but the head. */
export async function askAgain(engine: Engine, earlier: Timed[]): Promise<void> {
  const count = Math.min(earlier.length, Math.max(RECHECK_BATCHES, Math.round(RECHECKED_SHARE * earlier.length)));
  const sample = Array.from({ length: count }, (_, index) => earlier[Math.floor((index * earlier.length) / count)]);
  const queue = (sample as Timed[]).reverse().values();
  const runners = Array.from({ length: Math.ceil(count / RECHECK_BATCHES) }, async () => {
    for (const { request, routing } of queue)
      await engine.complete(request, { ...routing, freshFrom: routing.prefixEnd });
  });
  await Promise.all(runners);
}
