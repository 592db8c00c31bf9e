import { once } from "node:events";
import type { MessagePort } from "node:worker_threads";
import { messageOf } from "../../../base/errors.js";
import { addTo, emptyReport, type Job, type StepReport } from "../messages.js";
import type { Calls, WorkerInput, WorkerOutput } from "./protocol.js";

export interface Stepper {
  readonly idle: boolean;
  add(jobs: Job[]): void;
  /** Drops up to this many jobs that have not begun, and gives their ids. */
  giveBack?(most: number): number[];
  step(): Promise<StepReport>;
}

/** With `waitsForRefill`, a step that finishes a job is followed by none until the dispatcher has answered it. */
export type Run = (batcher: Stepper, options: { waitsForRefill: boolean }) => void;

// Steps that only count tokens are sent together, often enough for a progress display.
const QUIET_MS = 200;

async function runBatcher(batcher: Stepper, waitsForRefill: boolean, port: MessagePort): Promise<never> {
  let awaitingRefill = false;
  let wanted = 0;
  port.on("message", (input: WorkerInput) => {
    if (input.type !== "jobs") return;
    batcher.add(input.jobs);
    wanted = input.giveBack ?? 0;
    if (input.refill) awaitingRefill = false;
  });

  let unsent: StepReport | undefined;
  let sentAt = 0;
  for (;;) {
    while (awaitingRefill || batcher.idle) await once(port, "message");
    const givenBack = wanted > 0 ? (batcher.giveBack?.(wanted) ?? []) : [];
    wanted = 0;
    const step: StepReport = givenBack.length > 0 ? { ...emptyReport(), givenBack } : await batcher.step();
    unsent = {
      ...step,
      usage: addTo({ ...step.usage }, unsent?.usage),
      passes: addTo({ ...step.passes }, unsent?.passes),
    };
    const hasNews = step.finished.length > 0 || step.started?.length || step.givenBack || step.copyFailure;
    if (!hasNews && !batcher.idle && performance.now() - sentAt < QUIET_MS) continue;
    awaitingRefill = waitsForRefill && step.finished.length > 0;
    port.postMessage({ type: "step", report: unsent } satisfies WorkerOutput);
    unsent = undefined;
    sentAt = performance.now();
  }
}

/** Makes a worker's one task, which answers calls and runs the batcher that one of them starts. It ends only by failing. */
export function workerTask(callsOf: (run: Run) => Calls) {
  return (port: MessagePort) =>
    new Promise<never>((_, fail) => {
      const calls = callsOf((batcher, { waitsForRefill }) => runBatcher(batcher, waitsForRefill, port).catch(fail));
      const answer = (output: WorkerOutput) => port.postMessage(output);
      port.on("message", async (input: WorkerInput) => {
        if (input.type !== "call") return;
        try {
          answer({ type: "returned", id: input.id, value: await calls[input.name]?.(...(input.args as never[])) });
        } catch (error) {
          answer({ type: "threw", id: input.id, reason: messageOf(error) });
        }
      });
    });
}
