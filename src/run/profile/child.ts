// The process that holds one session. See isolated.ts.
import { DocotError, messageOf, OutOfMemory } from "../../base/errors.js";
import { unlabelled } from "../lineup.js";
import { type ModelEntry, oneModel } from "../models.js";
import { type Workload, workloadsOf } from "../workloads.js";
import { REAL_CLOCK } from "./clock.js";
import type { Answer, Call, Job } from "./isolated.js";
import { localSession, type RoundPlan, type Session } from "./session.js";

const left = new AbortController();

async function sessionFor({ spec, tuning: { concurrency, ...tuning }, folder }: Job): Promise<Session> {
  // The profiler has fetched all that is needed.
  const options = { offline: true, signal: left.signal };
  const listed = spec.models[0] as ModelEntry;
  const entry = unlabelled(listed);
  const tuned = typeof entry === "string" || !concurrency ? listed : { ...entry, concurrency };
  const model = await oneModel(tuned, { ...spec, tuning }, options);
  const [workload] = (await workloadsOf(spec, options)) as [Workload];
  return localSession({ name: model.name, open: await model.prepare(), spec, workload, folder, clock: REAL_CLOCK });
}

let session: Promise<Session> | undefined;

async function answer({ method, argument }: Call): Promise<Answer> {
  try {
    session ??= sessionFor(argument as Job);
    return { value: await (await session)[method](argument as RoundPlan) };
  } catch (error) {
    if (error instanceof DocotError) return { refusal: error.message, outOfMemory: error instanceof OutOfMemory };
    return { fault: messageOf(error) };
  }
}

process.on("message", async (call: Call) => {
  const message = await answer(call);
  // The profiler may have left.
  process.send?.(message, () => {});
});
process.on("disconnect", async () => {
  left.abort();
  await session?.then((open) => open.close()).catch(() => {});
  process.exit();
});
// Ctrl-C reaches this process too, but the profiler decides when it ends.
process.on("SIGINT", () => {}).on("SIGTERM", () => {});
