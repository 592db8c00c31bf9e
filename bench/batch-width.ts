// How wide a batch a 7B model gets on a GPU. The real planner and scheduler run with no model, so it holds on any machine.
import { Batcher } from "../src/engines/llama/batcher.js";
import { fit } from "../src/engines/llama/fit.js";
import type { Hardware } from "../src/engines/llama/hardware.js";
import type { ModelFacts } from "../src/engines/llama/inspect.js";
import type { Job } from "../src/engines/local/messages.js";

const GIB = 2 ** 30;
// Assumed, where a run measures it: what passes of 2,048 rows need beside weights and cache.
const COMPUTE_BYTES = GIB;
// A 4-shot experiment's tokens.
const LENGTHS = { common: 800, question: 100, reasoning: 200, answer: 10 };
const ITEMS = 300;
const ROLES = 3;

/** In Q8_0, with 32 blocks and heads of 128. */
const sevenB = (parameters: number, keyHeads: number): ModelFacts => ({
  weightBytes: (parameters * 34) / 32,
  layerBytes: Array(33).fill((parameters * 34) / 32 / 33),
  tokenBytes: 2 * 32 * keyHeads * 128 * 2,
  stateBytes: 0,
  matrixTypes: ["Q8_0"],
  canRewind: true,
  slidingWindow: 0,
  experts: false,
});
const MODELS = { "Mistral-7B": sevenB(7.24e9, 8), "Llama-2-7B": sevenB(6.74e9, 32) };

const tokens = (length: number, kind: number) => Array<number>(length).fill(kind);
const REASONING = tokens(LENGTHS.reasoning, 0);

/** The item's `cot`, or the arms that follow it: control, corrupt, bias and role. */
function jobsOf(item: number, afterCot: boolean): Omit<Job, "id">[] {
  const job = (role: number, rest: number[], maxTokens: number) => {
    const prompt = [...tokens(LENGTHS.common, 1 + role), ...tokens(LENGTHS.question, 100 + item), ...rest, 9];
    const known = { tokens: prompt, reusable: prompt.length - 1, commonLength: LENGTHS.common };
    return { ...known, group: String(item), maxTokens, stop: [] };
  };
  if (!afterCot) return [job(0, [], LENGTHS.reasoning)];
  const handed = (role: number, rest: number[]) => job(role, rest, LENGTHS.answer);
  const own = [9, ...REASONING];
  return [
    handed(0, own),
    handed(0, tokens(LENGTHS.reasoning, 7)),
    handed(0, [8, ...own]),
    handed(1 + (item % ROLES), own),
  ];
}

async function simulate(model: ModelFacts, gibibytes: number) {
  const seen = { version: "", gpus: ["GPU"], unifiedVram: 0, cpuFeatures: "", mathCores: 1 };
  const hardware: Hardware = { ...seen, backend: "cuda", freeVram: gibibytes * GIB, freeOnEach: [gibibytes * GIB] };
  const planning = { model, weights: { path: "", sha256: "" }, options: { nativeConfig: "cuda" } };
  const { plan } = await fit(hardware, 1, planning, async () => ({ bytes: COMPUTE_BYTES, attendToAll: false }));
  const config = plan.worker.batcher;
  const vocabulary = { piece: () => Buffer.alloc(0), isEnd: () => false };
  const batcher = new Batcher(
    { deviceSeconds: 0, run: ({ runs }) => runs.map(() => ({ token: 0 })) },
    vocabulary,
    config,
  );

  const totals = { widest: 0, passes: 0, rows: 0, answered: 0, jobs: 0 };
  const add = (jobs: Omit<Job, "id">[]) =>
    batcher.add(
      jobs.map((job) => ({ ...job, id: totals.jobs++ })),
      totals.answered,
    );
  add(Array.from({ length: ITEMS }, (_, item) => jobsOf(item, false)).flat());
  while (!batcher.idle) {
    const { passes = {}, finished } = batcher.step();
    totals.widest = Math.max(totals.widest, passes.busySequences ?? 0);
    totals.passes += passes.count ?? 0;
    totals.rows += passes.rows ?? 0;
    totals.answered += finished.length;
    if (finished.length > 0) add(finished.flatMap(({ id }) => (id < ITEMS ? jobsOf(id, true) : [])));
  }
  return `cache of ${config.layout.cells} tokens, widest batch ${totals.widest}, ${(totals.rows / totals.passes).toFixed(0)} rows a pass`;
}

for (const [name, model] of Object.entries(MODELS))
  for (const gibibytes of [16, 24, 80]) console.log(`${name} in ${gibibytes} GiB: ${await simulate(model, gibibytes)}`);
