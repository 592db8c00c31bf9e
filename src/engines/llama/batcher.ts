import { messageOf } from "../../errors.js";
import type { Completion } from "../engine.js";
import type { Job, Result, StepReport } from "../local/messages.js";
import { type Generation, replyEnd } from "../local/reply-end.js";
import { ANY_ROWS } from "../local/rows.js";
import { stopRule } from "../stop.js";
import { decodeSlots, type PassRule, prefillPasses } from "./passes.js";
import { type Admission, nextAdmission, nextMove } from "./scheduler.js";

/** The model, as numbered sequences that each have their own cache. */
export interface Sequences {
  readonly count: number;
  /** Drops all but the first `length` positions. */
  rewind(slot: number, length: number): Promise<void>;
  prefill(slot: number, tokens: number[]): Promise<void>;
  /** One forward pass with one token for each slot. Gives each slot's next token. */
  decode(lanes: { slot: number; token: number }[]): Promise<number[]>;
  save(slot: number, file: string): Promise<void>;
  load(slot: number, file: string): Promise<void>;
  isEnd(token: number): boolean;
  text(reply: number[], prompt: readonly number[]): string;
}

export interface BatcherConfig {
  rule: PassRule;
  batchSize: number;
  /** The most jobs to run at once. Slots beyond it are there to pad passes. */
  mostBusy: number;
  /** The most prompt and reply tokens that a sequence can hold. */
  room: number;
  /** Hybrid and recurrent models cannot drop the end of their state, so they get no padding in prefill. */
  canRewind: boolean;
  /** Where states pass through when copied. Without it none are. */
  copyFile?: string;
  minCopyTokens: number;
  /** Check guessed tokens beside each real one. */
  drafts?: boolean;
}

class Slot {
  prefilled: readonly number[] = [];
  generation?: Generation;

  get busy(): boolean {
    return this.generation !== undefined;
  }
}

const emptyReport = (): StepReport & { started: number[] } => ({
  finished: [],
  started: [],
  usage: { evaluatedTokens: 0, reusedTokens: 0, generatedTokens: 0 },
});

/** Continuous batching: each step admits one job if a slot is free, and otherwise decodes all busy slots together. */
export class Batcher {
  readonly #sequences: Sequences;
  readonly #config: BatcherConfig;
  readonly #slots: Slot[];
  readonly #waiting: Job[] = [];
  #copyFile: string | undefined;
  #report = emptyReport();

  constructor(sequences: Sequences, config: BatcherConfig) {
    this.#sequences = sequences;
    this.#config = config;
    this.#copyFile = config.copyFile;
    this.#slots = Array.from({ length: sequences.count }, () => new Slot());
  }

  get idle(): boolean {
    return this.#waiting.length === 0 && !this.#slots.some((slot) => slot.busy);
  }

  add(jobs: Job[]): void {
    this.#waiting.push(...jobs);
  }

  async step(): Promise<StepReport> {
    this.#report = emptyReport();
    const { mostBusy, minCopyTokens } = this.#config;
    const waiting = this.#slots.filter((slot) => slot.busy).length < mostBusy ? this.#waiting : [];
    const admission = nextAdmission(this.#slots, waiting, this.#copyFile ? minCopyTokens : Infinity);
    const move = this.#copyFile ? nextMove(this.#slots) : undefined;
    const busySequences = this.#slots.filter((slot) => slot.busy).length;
    const start = performance.now();
    if (admission) await this.#admit(admission);
    else if (move) await this.#move(move.from, move.to);
    else await this.#decode();
    const seconds = (performance.now() - start) / 1000;
    const decoding = admission || move ? undefined : { busySequences, offeredSequences: mostBusy };
    return { ...this.#report, passes: { [admission ? "prefillSeconds" : "decodeSeconds"]: seconds, ...decoding } };
  }

  #slot(index: number): Slot {
    return this.#slots[index] as Slot;
  }

  async #admit({ job, slot: index, copy, reused }: Admission<Job>): Promise<void> {
    // After a failed copy the job still waits, and the next step places it without one.
    if (copy && !(await this.#copy(copy, index))) return;
    this.#waiting.splice(this.#waiting.indexOf(job), 1);

    const { rule, batchSize, canRewind } = this.#config;
    const slot = this.#slot(index);
    // A prompt's last token is always decoded, like the reply that follows it.
    const tokens = job.kind === "reply" ? job.tokens.slice(0, -1) : job.tokens;
    slot.prefilled = [];
    try {
      await this.#sequences.rewind(index, reused);
      for (const pass of prefillPasses(tokens.slice(reused), batchSize, canRewind ? rule.prefill : ANY_ROWS)) {
        await this.#sequences.prefill(index, pass);
        this.#report.usage.evaluatedTokens += pass.length;
      }
      await this.#sequences.rewind(index, tokens.length);
      slot.prefilled = canRewind ? tokens : [];
      this.#report.usage.reusedTokens += reused;
      if (job.kind === "reply") {
        slot.generation = { job, reply: [], stop: stopRule(job.stop) };
      } else {
        await this.#sequences.save(index, job.file);
        this.#finish(job, { status: "saved" });
      }
    } catch (error) {
      this.#finish(job, { status: "failed", reason: messageOf(error) });
    }
  }

  async #copy(from: { slot: number } | { file: string }, to: number): Promise<boolean> {
    const file = "file" in from ? from.file : (this.#copyFile as string);
    try {
      if ("slot" in from) await this.#sequences.save(from.slot, file);
      this.#slot(to).prefilled = [];
      await this.#sequences.load(to, file);
      return true;
    } catch (error) {
      this.#copyFile = undefined;
      this.#report.copyFailure = messageOf(error);
      return false;
    }
  }

  async #move(from: number, to: number): Promise<void> {
    if (!(await this.#copy({ slot: from }, to))) return;
    const source = this.#slot(from);
    Object.assign(this.#slot(to), source);
    source.generation = undefined;
  }

  async #decode(): Promise<void> {
    const live = [...this.#slots.keys()].filter((index) => this.#slot(index).busy);
    if (live.length === 0) return;
    const pass = decodeSlots(live, this.#slots.length, this.#config.rule.decode);
    try {
      const lanes = [];
      for (const index of pass) {
        const { generation, prefilled } = this.#slot(index);
        if (!generation) await this.#sequences.rewind(index, prefilled.length);
        lanes.push({ slot: index, token: generation?.reply.at(-1) ?? generation?.job.tokens.at(-1) ?? 0 });
      }
      const tokens = await this.#sequences.decode(lanes);
      for (const [lane, index] of pass.entries()) this.#advance(this.#slot(index), tokens[lane] as number);
    } catch (error) {
      for (const index of pass) {
        const { generation } = this.#slot(index);
        if (generation) this.#finish(generation.job, { status: "failed", reason: messageOf(error) });
        this.#slots[index] = new Slot();
      }
    }
  }

  #advance(slot: Slot, token: number): void {
    const { generation } = slot;
    if (!generation) return;
    if (generation.reply.length === 0) {
      this.#report.usage.evaluatedTokens++;
      this.#report.started.push(generation.job.id);
    }
    this.#report.usage.generatedTokens++;
    const result = this.#accept(generation, token);
    if (!result) return;
    this.#finish(generation.job, result);
    slot.generation = undefined;
  }

  #accept(generation: Generation, token: number): Completion | undefined {
    const { job, reply } = generation;
    const ended = this.#sequences.isEnd(token);
    if (!ended) reply.push(token);
    return replyEnd(generation, this.#sequences.text(reply, job.tokens), ended, this.#config.room);
  }

  #finish({ id }: Job, result: Result): void {
    this.#report.finished.push({ id, result });
  }
}
