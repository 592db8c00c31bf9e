import { messageOf } from "../../base/errors.js";
import type { Completion } from "../engine.js";
import { type Generation, generationOf, nextToken, replyEnd, wantOf } from "../local/generation.js";
import { pickFrom } from "../local/logits.js";
import { emptyReport, type Job, type StepReport } from "../local/messages.js";
import { decode, type Lane, type Padding } from "./decode.js";
import type { Forward } from "./key-values.js";
import { BLOCK, Prefiller } from "./prefill.js";

export interface BatcherConfig {
  padding: Padding;
  /** The most replies to decode together. */
  sequences: number;
  /** The most prompt and reply tokens in a sequence. */
  room: number;
  cacheTokens: number;
  endIds: number[];
}

type Running = Generation & Lane;

/** Continuous batching: each step evaluates one prompt if there is a free row, and otherwise decodes all rows. */
export class Batcher {
  readonly #forward: Forward;
  readonly #text: (reply: readonly number[]) => string;
  readonly #config: BatcherConfig;
  readonly #prefiller: Prefiller;
  readonly #waiting: Job[] = [];
  readonly #running = new Set<Running>();
  #report = emptyReport();

  constructor(forward: Forward, text: (reply: readonly number[]) => string, config: BatcherConfig) {
    this.#forward = forward;
    this.#text = text;
    this.#config = config;
    this.#prefiller = new Prefiller(forward, config.cacheTokens);
  }

  get idle(): boolean {
    return this.#waiting.length === 0 && this.#running.size === 0;
  }

  add(jobs: Job[]): void {
    this.#waiting.push(...jobs);
  }

  async step(): Promise<StepReport> {
    this.#report = emptyReport();
    const job = this.#running.size < this.#config.sequences ? this.#waiting.shift() : undefined;
    const rows = { busySequences: this.#running.size, offeredSequences: this.#config.sequences };
    const start = performance.now();
    await (job ? this.#admit(job) : this.#decode());
    const seconds = (performance.now() - start) / 1000;
    const { evaluatedTokens } = this.#report.usage;
    const passes = job
      ? { prefillSeconds: seconds, count: Math.ceil(evaluatedTokens / BLOCK), rows: evaluatedTokens }
      : { decodeSeconds: seconds, count: 1, rows: rows.busySequences, ...rows };
    return { ...this.#report, passes };
  }

  async #admit(job: Job): Promise<void> {
    try {
      const { state, logits, reused } = await this.#prefiller.prefill(job.tokens, job.reusable);
      this.#report.usage.reusedTokens += reused;
      this.#report.usage.evaluatedTokens += job.tokens.length - reused;
      const lane = { state, row: 0, length: job.tokens.length, token: 0 };
      const generation = { ...lane, ...generationOf(job) };
      this.#running.add(generation);
      this.#report.started.push(job.id);
      this.#advance(generation, logits);
    } catch (error) {
      this.#report.finished.push({ id: job.id, result: { status: "failed", reason: messageOf(error) } });
    }
  }

  async #decode(): Promise<void> {
    const lanes = [...this.#running];
    try {
      const logits = await decode(this.#forward, this.#config.padding, lanes);
      for (const [row, lane] of lanes.entries()) this.#advance(lane, logits[row] as Float32Array);
    } catch (error) {
      for (const lane of lanes) this.#finish(lane, { status: "failed", reason: messageOf(error) });
    }
  }

  #advance(generation: Running, logits: Float32Array): void {
    this.#report.usage.generatedTokens++;
    try {
      generation.token = nextToken(generation, pickFrom(logits, wantOf(generation, 0)));
      const result = this.#accept(generation);
      if (result) this.#finish(generation, result);
    } catch (error) {
      this.#finish(generation, { status: "failed", reason: messageOf(error) });
    }
  }

  #accept(generation: Running): Completion | undefined {
    const { reply, token } = generation;
    const ended = this.#config.endIds.includes(token);
    if (!ended) reply.push(token);
    return replyEnd(generation, this.#text(reply), ended, this.#config.room);
  }

  #finish(generation: Running, result: Completion): void {
    this.#running.delete(generation);
    this.#report.finished.push({ id: generation.job.id, result });
  }
}
