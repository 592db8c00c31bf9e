import { messageOf } from "../../base/errors.js";
import { emptyReport, type Job, type Result, type StepReport } from "../local/messages.js";
import { ANY_ROWS } from "../local/rows.js";
import { stopRule } from "../stop.js";
import { Decoder, type DecoderConfig } from "./decoder.js";
import { prefillPasses } from "./passes.js";
import { type Admission, cheapestToMove, nextAdmission, nextMove } from "./scheduler.js";
import { type Sequences, Slot } from "./slot.js";

export interface BatcherConfig extends DecoderConfig {
  batchSize: number;
  /** Hybrid and recurrent models cannot drop the end of their state, so they get no padding in prefill. */
  canRewind: boolean;
  /** Where states pass through when copied. Without it none are. */
  copyFile?: string;
  minCopyTokens: number;
}

/** Continuous batching: each step admits one job if a slot is free, and otherwise decodes. */
export class Batcher {
  readonly #sequences: Sequences;
  readonly #config: BatcherConfig;
  readonly #slots: Slot[];
  readonly #waiting: Job[] = [];
  readonly #decoder: Decoder;
  #copyFile: string | undefined;
  #report: StepReport = emptyReport();

  constructor(sequences: Sequences, config: BatcherConfig) {
    this.#sequences = sequences;
    this.#config = config;
    this.#decoder = new Decoder(sequences, config);
    this.#copyFile = config.copyFile;
    this.#slots = Array.from({ length: sequences.count }, () => new Slot());
  }

  get idle(): boolean {
    return this.#waiting.length === 0 && !this.#slots.some((slot) => slot.busy);
  }

  add(jobs: Job[]): void {
    this.#waiting.push(...jobs);
  }

  giveBack(most: number): number[] {
    const jobs = cheapestToMove(this.#slots, this.#waiting).slice(0, most);
    for (const job of jobs) this.#waiting.splice(this.#waiting.indexOf(job), 1);
    return jobs.map(({ id }) => id);
  }

  async step(): Promise<StepReport> {
    this.#report = emptyReport();
    const { mostBusy, minCopyTokens } = this.#config;
    const waiting = this.#slots.filter((slot) => slot.busy).length < mostBusy ? this.#waiting : [];
    const admission = nextAdmission(this.#slots, waiting, this.#copyFile ? minCopyTokens : Infinity);
    const move = this.#copyFile ? nextMove(this.#slots) : undefined;
    const start = performance.now();
    if (admission) await this.#admit(admission);
    else if (move) await this.#move(move.from, move.to);
    else this.#report = await this.#decoder.pass(this.#slots);
    const seconds = (performance.now() - start) / 1000;
    return {
      ...this.#report,
      passes: { [admission ? "prefillSeconds" : "decodeSeconds"]: seconds, ...this.#report.passes },
    };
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
      for (const pass of prefillPasses(tokens, reused, batchSize, canRewind ? rule.prefill : ANY_ROWS)) {
        await this.#sequences.rewind(index, pass.start);
        await this.#sequences.prefill(index, pass.tokens);
        this.#report.usage.evaluatedTokens += pass.tokens.length;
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

  #finish({ id }: Job, result: Result): void {
    this.#report.finished.push({ id, result });
  }
}
