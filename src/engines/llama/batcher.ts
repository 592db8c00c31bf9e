import { StringDecoder } from "node:string_decoder";
import { messageOf } from "../../base/errors.js";
import type { Completion } from "../engine.js";
import { type Generation, generationOf, nextToken, replyEnd, wantOf } from "../local/generation.js";
import { emptyReport, type Job, type StepReport } from "../local/messages.js";
import type { Picked } from "../local/picking.js";
import type { ModelRunner } from "./runner.js";
import { Scheduler, type SchedulerConfig, type Task } from "./scheduler/scheduler.js";
import type { Vocabulary } from "./vocabulary.js";

export interface BatcherConfig extends SchedulerConfig {
  /** The most prompt and reply tokens that a sequence can hold. */
  room: number;
}

interface Reply extends Task, Generation {
  text: string;
  /** It holds back the bytes of a character that is not yet whole. */
  decoder: StringDecoder;
}

function replyTo(job: Job): Reply {
  const { tokens, reusable, commonLength, group, maxTokens, stop } = job;
  // With a spread, each reply would get a shape of its own, and every pass would look its fields up by name.
  return Object.assign(generationOf(job), {
    tokens: [...tokens],
    promptLength: tokens.length,
    reusable,
    commonLength,
    group,
    maxTokens,
    // Arms that only give an answer stop by another rule than those that reason.
    kind: JSON.stringify([maxTokens, stop]),
    text: "",
    decoder: new StringDecoder("utf8"),
  });
}

/** Continuous batching: schedule a pass, run it, and record the tokens that it gives. */
export class Batcher {
  readonly #runner: Pick<ModelRunner, "run" | "deviceSeconds">;
  readonly #vocabulary: Pick<Vocabulary, "piece" | "isEnd">;
  readonly #config: BatcherConfig;
  readonly #scheduler: Scheduler<Reply>;
  #widest = 0;

  constructor(
    runner: Pick<ModelRunner, "run" | "deviceSeconds">,
    vocabulary: Pick<Vocabulary, "piece" | "isEnd">,
    config: BatcherConfig,
  ) {
    this.#runner = runner;
    this.#vocabulary = vocabulary;
    this.#config = config;
    this.#scheduler = new Scheduler(config);
  }

  get idle(): boolean {
    return this.#scheduler.idle;
  }

  add(jobs: Job[], answered: number): void {
    this.#scheduler.add(jobs.map(replyTo), answered);
  }

  /** Admitting is a step of its own, so that a job is known to be under way before it can cause a crash. */
  step(): StepReport {
    const report = emptyReport();
    for (const { task, reused } of this.#scheduler.admit()) {
      report.admitted.push(task.job.id);
      if (task.reply.length === 0) report.usage.reusedTokens += reused;
    }
    if (report.admitted.length === 0 && this.#scheduler.running > 0) this.#pass(report);
    return report;
  }

  #pass(report: StepReport): void {
    const scheduler = this.#scheduler;
    const start = performance.now();
    const pass = scheduler.nextPass();
    this.#widest = Math.max(this.#widest, scheduler.running);
    if (scheduler.shortOfCells && pass.kind === "decode") report.cacheHoldsOnly = this.#widest;
    const batch = { busySequences: scheduler.running, offeredSequences: this.#config.sequences };
    const picks = this.#runner.run(pass, wantOf);
    for (const [index, { feeds }] of pass.runs.entries())
      if (feeds) this.#record(feeds, picks[index] as Picked, report);

    const seconds = (performance.now() - start) / 1000;
    const rows = pass.runs.reduce((sum, { tokens }) => sum + tokens.length, 0);
    const isPrefill = pass.kind === "prefill";
    // A decoding pass also carries prompts' last tokens. Those that give a first token are counted with it.
    report.usage.evaluatedTokens += isPrefill ? rows : batch.busySequences - report.usage.generatedTokens;
    report.usage.evaluatedTokens += report.started.length;
    report.passes = {
      count: 1,
      rows,
      hostSeconds: seconds - this.#runner.deviceSeconds,
      ...(isPrefill ? { prefillSeconds: seconds } : { decodeSeconds: seconds, ...batch }),
    };
  }

  #record(reply: Reply, picked: Picked, report: StepReport): void {
    if (reply.reply.length === 0) report.started.push(reply.job.id);
    report.usage.generatedTokens++;
    let result: Completion | undefined;
    try {
      result = this.#accept(reply, nextToken(reply, picked));
    } catch (error) {
      result = { status: "failed", reason: messageOf(error) };
    }
    if (!result) return;
    this.#scheduler.finish(reply);
    report.finished.push({ id: reply.job.id, result });
  }

  #accept(reply: Reply, token: number): Completion | undefined {
    const ended = this.#vocabulary.isEnd(token);
    if (!ended) {
      reply.reply.push(token);
      reply.tokens.push(token);
      reply.text += reply.decoder.write(this.#vocabulary.piece(token));
    }
    if (ended || reply.reply.length >= reply.maxTokens) reply.text += reply.decoder.end();
    return replyEnd(reply, reply.text, ended, this.#config.room);
  }
}
