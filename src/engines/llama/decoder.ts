import { commonPrefix } from "../../base/common-prefix.js";
import { messageOf } from "../../base/errors.js";
import { emptyReport, type StepReport } from "../local/messages.js";
import { replyEnd } from "../local/reply-end.js";
import { nextDecodePass } from "./decode-pass.js";
import { type Draft, Drafter, NO_DRAFT } from "./drafts.js";
import type { PassRule } from "./passes.js";
import type { Sequences, Slot } from "./slot.js";

export interface DecoderConfig {
  rule: PassRule;
  /** The most jobs to run at once. Slots beyond it are there to pad passes. */
  mostBusy: number;
  /** The most prompt and reply tokens that a sequence can hold. */
  room: number;
}

/** Moves replies on, one forward pass at a time. */
export class Decoder {
  readonly #sequences: Sequences;
  readonly #config: DecoderConfig;
  readonly #drafter = new Drafter();

  constructor(sequences: Sequences, config: DecoderConfig) {
    this.#sequences = sequences;
    this.#config = config;
  }

  async pass(slots: readonly Slot[]): Promise<StepReport> {
    const { rule, room, mostBusy } = this.#config;
    const report = emptyReport();
    const views = slots.map((slot) => ({ room: room - slot.length, chances: this.#draftOf(slot)?.chances }));
    const pass = nextDecodePass(views, rule);
    if (!pass) return report;
    const members = pass.slots.map((index) => ({ index, slot: slots[index] as Slot }));
    report.passes = { busySequences: members.filter(({ slot }) => slot.busy).length, offeredSequences: mostBusy };
    try {
      for (const { index, slot } of members) await this.#sequences.rewind(index, slot.length);
      const lanes = members.map(({ index, slot }) => ({ slot: index, tokens: this.#input(slot, pass.width) }));
      const given = await this.#sequences.decode(lanes);
      for (const [lane, { slot }] of members.entries()) this.#advance(slot, given[lane] as number[], report);
    } catch (error) {
      for (const { slot } of members) {
        const id = slot.generation?.job.id;
        if (id !== undefined) report.finished.push({ id, result: { status: "failed", reason: messageOf(error) } });
        slot.generation = undefined;
        slot.prefilled = [];
      }
    }
    return report;
  }

  #draftOf({ generation }: Slot): Draft | undefined {
    if (!generation) return undefined;
    const { widths } = this.#config.rule;
    if (widths.length === 1) return NO_DRAFT;
    generation.draft ??= this.#drafter.draft([...generation.job.tokens, ...generation.reply], Math.max(...widths) - 1);
    return generation.draft;
  }

  /** The last real token, then the draft, then padding. */
  #input({ generation }: Slot, width: number): number[] {
    const known = [generation?.reply.at(-1) ?? generation?.job.tokens.at(-1), ...(generation?.draft?.tokens ?? [])];
    return Array.from({ length: width }, (_, row) => known[row] ?? 0);
  }

  /** Takes the model's tokens for as long as each follows a right guess. */
  #advance(slot: Slot, given: number[], report: StepReport & { started: number[] }): void {
    const { generation } = slot;
    if (!generation) return;
    const { job, reply, draft = NO_DRAFT } = generation;
    generation.draft = undefined;
    if (reply.length === 0) {
      report.usage.evaluatedTokens++;
      report.started.push(job.id);
    }
    const taken = given.slice(0, commonPrefix(given, draft.tokens) + 1);
    this.#drafter.learn(draft, taken);
    for (const token of taken) {
      report.usage.generatedTokens++;
      const ended = this.#sequences.isEnd(token);
      if (!ended) reply.push(token);
      const result = replyEnd(generation, this.#sequences.text(reply, job.tokens), ended, this.#config.room);
      if (!result) continue;
      const evaluated = ended ? reply : reply.slice(0, -1);
      if (this.#config.rule.oneRoad) slot.prefilled = [...job.tokens, ...evaluated];
      this.#drafter.remember(job.tokens, [...evaluated, token]);
      report.finished.push({ id: job.id, result });
      slot.generation = undefined;
      return;
    }
  }
}
