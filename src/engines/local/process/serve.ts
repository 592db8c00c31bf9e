import { once } from "node:events";
import { type MessagePort, receiveMessageOnPort } from "node:worker_threads";
import { addTo, type FromWorker, type Job, type StepReport, type ToWorker } from "../messages.js";

export interface Stepper {
  readonly idle: boolean;
  add(jobs: Job[], answered: number): void;
  step(): StepReport | Promise<StepReport>;
}

/** The task that loads a model and answers jobs with it. `ready` exists only as a type. */
export type Serve<Input, Ready> = ((task: { input: Input; port: MessagePort }) => Promise<never>) & { ready?: Ready };

// Steps that only count tokens are sent together, often enough for a progress display.
const QUIET_MS = 200;

async function runBatcher(batcher: Stepper, port: MessagePort): Promise<never> {
  const take = ({ jobs, answered }: ToWorker) => batcher.add(jobs, answered);
  port.on("message", take);

  let unsent: StepReport | undefined;
  let sentAt = 0;
  for (;;) {
    // While there is work it never waits, neither for the parent nor for a turn of the event loop.
    for (let mail = receiveMessageOnPort(port); mail; mail = receiveMessageOnPort(port)) take(mail.message);
    while (batcher.idle) await once(port, "message");
    const step = await batcher.step();
    unsent = {
      ...step,
      usage: addTo({ ...step.usage }, unsent?.usage),
      passes: addTo({ ...step.passes }, unsent?.passes),
    };
    const hasNews = step.admitted.length + step.started.length + step.finished.length > 0;
    if (!hasNews && !batcher.idle && performance.now() - sentAt < QUIET_MS) continue;
    port.postMessage({ type: "report", report: unsent } satisfies FromWorker);
    unsent = undefined;
    sentAt = performance.now();
  }
}

/** Makes a worker script's `serve`. It ends only by failing. */
export function serving<Input, Ready>(
  start: (input: Input) => Promise<{ batcher: Stepper; ready: Ready }>,
): Serve<Input, Ready> {
  return async ({ input, port }) => {
    const { batcher, ready } = await start(input);
    port.postMessage({ type: "returned", value: ready } satisfies FromWorker);
    return runBatcher(batcher, port);
  };
}
