import { type Idle, IdleSequences } from "./idle-sequences.js";
import { type CacheChange, type CacheLayout, KvCache, ReplyLengths, type Sequence } from "./kv-cache.js";
import { nextPass, type PassShape } from "./next-pass.js";
import type { Cell } from "./prefix-tree.js";
import type { Shapes } from "./shapes.js";

export interface SchedulerConfig {
  layout: CacheLayout;
  shapes: Shapes;
  /** The most jobs to run at once. */
  sequences: number;
  batchSize: number;
  /** Without it no cell serves a second job. */
  reuse: boolean;
  /** On separate caches, a prefix is copied only if it is this long. */
  minCopyTokens: number;
}

/** A reply to be written. */
export interface Task {
  /** The prompt, then the reply so far. The caller adds each new token. */
  readonly tokens: number[];
  readonly promptLength: number;
  /** How many of the prompt's tokens may come from the cache. Beyond them, nothing is left for others either. */
  readonly reusable: number;
  readonly commonLength: number;
  readonly group: string;
  readonly kind: string;
  readonly maxTokens: number;
}

export interface Run<T> {
  sequence: number;
  start: number;
  /** With padding. */
  tokens: number[];
  /** Whether llama.cpp is to work out the logits of its first token. */
  logits: boolean;
  /** The task whose next token they give. */
  feeds?: T;
}

export interface Pass<T> {
  kind: PassShape["kind"];
  changes: CacheChange[];
  runs: Run<T>[];
}

interface Waiting<T> {
  task: T;
  /** A cell of its prefix that another job has yet to evaluate. */
  awaits?: Cell;
}

// Compacting moves every cell, so it must free at least this share of them.
const COMPACTION_SLACK = 1 / 8;
// A reply leads to further jobs of its group. New groups leave them this much room for each cell in use, or the replies
// would fill the cache and have to be dropped just before they are quoted.
const FOLLOW_UP_SHARE = 1 / 2;

/**
 * Decides each forward pass from token ids alone. A job starts from the longest prefix in the cache, and waits for one
 * that another job is about to evaluate, so that no token is evaluated twice.
 */
export class Scheduler<T extends Task> {
  /** Whether the last admission stopped for want of cells. */
  shortOfCells = false;
  readonly #config: SchedulerConfig;
  readonly #cache: KvCache;
  readonly #idle: IdleSequences;
  readonly #lengths = new ReplyLengths();
  readonly #budget: number;
  /** By group, oldest first, so that items finish and their cells come free. */
  readonly #waiting = new Map<string, Waiting<T>[]>();
  /** Those of them that have had a job admitted. */
  readonly #begun = new Set<string>();
  /** Oldest first. */
  readonly #running = new Map<T, Sequence>();
  #answered = 0;
  /** Something has changed since the last admission. */
  #mayAdmit = false;

  constructor(config: SchedulerConfig) {
    const { shared, keepsOrder, cells } = config.layout;
    this.#config = config;
    this.#cache = new KvCache(config.layout);
    this.#idle = new IdleSequences(this.#cache);
    this.#budget = shared ? Math.floor(cells * (1 - (keepsOrder ? COMPACTION_SLACK : 0))) : Infinity;
  }

  get running(): number {
    return this.#running.size;
  }

  /** Nothing can be done until more is added. */
  get idle(): boolean {
    return this.#running.size === 0 && !this.#mayAdmit;
  }

  /** `answered` counts the finished jobs whose follow-ups, if they have any, are among the tasks given so far. */
  add(tasks: T[], answered: number): void {
    for (const task of tasks) this.#enqueue(task);
    this.#answered = answered;
    this.#mayAdmit = true;
    const open = new Set([...this.#running.keys()].map(({ group }) => group));
    for (const [, { group, finishedAs }] of this.#idle.entries()) if (finishedAs > answered) open.add(group);
    for (const [group, queue] of this.#waiting) {
      if (queue.length > 0 || open.has(group)) continue;
      this.#waiting.delete(group);
      this.#begun.delete(group);
    }
  }

  /** Starts the waiting jobs that there is room for, and says how many tokens each takes from the cache. */
  admit(): { task: T; reused: number }[] {
    const admitted: { task: T; reused: number }[] = [];
    let [promised, headroom] = [0, 0];
    const promise = (task: T) => {
      promised += this.#cellsToCome(task);
      headroom += FOLLOW_UP_SHARE * (task.tokens.length - task.commonLength + this.#cellsToCome(task));
    };
    for (const task of this.#running.keys()) promise(task);
    for (const [{ cells }, idle] of this.#idle.entries())
      if (this.#isWanted(idle)) headroom += FOLLOW_UP_SHARE * (cells.length - idle.commonLength);
    this.shortOfCells = false;
    this.#mayAdmit = false;
    for (const queue of this.#waiting.values()) {
      for (const waiting of [...queue]) {
        if (this.#running.size >= this.#config.sequences) return admitted;
        const { task, awaits } = waiting;
        if (awaits && !awaits.evaluated && awaits.holders > 0) continue;
        const { last, length } = this.#cache.tree.match(task.tokens, this.#mostReused(task));
        waiting.awaits = last;
        if (!last.evaluated) continue;

        const sequence = this.#place(task, last, length, promised + (this.#begun.has(task.group) ? 0 : headroom));
        // Nothing overtakes it, or a long prompt could wait for ever.
        if (!sequence) return admitted;
        queue.splice(queue.indexOf(waiting), 1);
        this.#running.set(task, sequence);
        this.#claim(task, sequence);
        this.#begun.add(task.group);
        promise(task);
        admitted.push({ task, reused: sequence.evaluated });
      }
    }
    return admitted;
  }

  /** The next pass, booked as done. At least one job must be running. */
  nextPass(): Pass<T> {
    for (const [task, sequence] of this.#running) this.#claim(task, sequence);
    const { kind, width, members } = this.#passThatFits();
    const changes = this.#cache.takeChanges();
    const tasks = new Map([...this.#running].map(([task, sequence]) => [sequence, task]));
    // The last layer is worked out only for rows with logits, so those too must keep to the shape.
    const allLogits = kind === "decode" && this.#config.shapes.decode.min > 1;
    const runs = members.map(({ sequence, count }): Run<T> => {
      const start = sequence.evaluated;
      const tokens = Array.from({ length: width }, (_, row) => (row < count ? sequence.cells[start + row]?.token : 0));
      const task = count > 0 ? tasks.get(sequence) : undefined;
      const feeds = task?.tokens.length === start + count ? task : undefined;
      this.#cache.write(sequence, count, width);
      return { sequence: sequence.id, start, tokens: tokens as number[], logits: allLogits || Boolean(feeds), feeds };
    });
    return { kind, changes, runs };
  }

  finish(task: T): void {
    const sequence = this.#running.get(task) as Sequence;
    this.#running.delete(task);
    this.#lengths.record(task, task.tokens.length - task.promptLength);
    this.#cache.truncate(sequence, Math.min(sequence.evaluated, this.#shareable(task)));
    this.#idle.add(sequence, task);
    this.#mayAdmit = true;
  }

  #enqueue(task: T): void {
    const queue = this.#waiting.get(task.group) ?? [];
    this.#waiting.set(task.group, queue);
    queue.push({ task });
    // The longest evaluates what they share in one run with its own tokens.
    queue.sort((a, b) => b.task.reusable - a.task.reusable);
  }

  /** The position from which a task's tokens are decoded. The last one always is, since its logits are needed. */
  #prefillEnd({ tokens, promptLength }: T): number {
    return (this.#config.shapes.sameKernels ? tokens.length : promptLength) - 1;
  }

  /** How many of a task's first positions another prompt may use. */
  #shareable({ promptLength, reusable }: T): number {
    if (!this.#config.reuse) return 0;
    return this.#config.shapes.sameKernels && reusable >= promptLength - 1 ? Infinity : reusable;
  }

  #mostReused(task: T): number {
    return Math.min(this.#shareable(task), this.#prefillEnd(task));
  }

  #cellsToCome(task: T): number {
    return this.#lengths.toCome(task, task.tokens.length - task.promptLength);
  }

  #claim(task: T, { cells }: Sequence): void {
    const shareable = this.#shareable(task);
    while (cells.length < task.tokens.length)
      this.#cache.tree.extend(cells, task.tokens[cells.length] as number, cells.length < shareable);
  }

  /** Whether jobs that wait, or that may be on their way, are likely to start from it. */
  #isWanted({ group, finishedAs }: Idle): boolean {
    return finishedAs > this.#answered || Boolean(this.#waiting.get(group)?.length);
  }

  /** A sequence that holds the first `length` tokens of the task and no more, if there is room for the rest. */
  #place(task: T, last: Cell, length: number, promised: number): Sequence | undefined {
    const { layout, minCopyTokens } = this.#config;
    // No cells will come free by waiting, so it may take any.
    const alone = this.#running.size === 0 && this.#answered >= this.#idle.finished;
    const holders = length > 0 ? this.#cache.holdersOf(last, length - 1) : [];
    const isSpent = (sequence: Sequence) => {
      const idle = this.#idle.get(sequence);
      return idle !== undefined && !this.#isWanted(idle) && idle.commonLength <= length;
    };
    const source = holders.find(isSpent) ?? holders[0];
    const empty = () => this.#cache.sequences.find(({ cells }) => cells.length === 0);
    // A copy moves data only between separate caches. There, going on in place is better.
    const inPlace = () => {
      const spent = source !== undefined && isSpent(source);
      return (spent && !layout.shared) || ((spent || alone) && !empty()) ? source : undefined;
    };
    const needed = task.tokens.length - length + this.#cellsToCome(task) + (alone ? 0 : promised);
    const hasCells = () => this.#cache.tree.size + needed <= this.#budget;
    const hasRoom = () => hasCells() && Boolean(inPlace() ?? empty());

    if (!hasRoom()) this.#idle.sweep((sequence, idle) => sequence === source || this.#isWanted(idle));
    while (alone && !hasRoom() && this.#idle.dropOldest(source));
    this.shortOfCells = !hasCells() && !alone;
    const sequence = this.shortOfCells ? undefined : (inPlace() ?? empty());
    if (source && sequence === source) this.#idle.take(source, length);
    else if (source && sequence && (layout.shared || length >= minCopyTokens))
      this.#cache.share(source, sequence, length);
    return sequence;
  }

  /** Frees cells until the next pass fits: those that nothing needs, then the youngest jobs', then any but its own. */
  #passThatFits(): PassShape {
    const { shapes, batchSize, layout } = this.#config;
    for (let swept = false; ; swept = true) {
      const pending = [...this.#running].map(([task, sequence]) => ({
        sequence,
        toPrefill: this.#prefillEnd(task) - sequence.evaluated,
      }));
      const pass = nextPass(pending, this.#cache.sequences, { shapes, batchSize, shared: layout.shared });
      const rows = pass.width * pass.members.length;
      if (rows <= this.#cache.freeCells) return pass;

      if (!swept) this.#idle.sweep((_, idle) => this.#isWanted(idle));
      else if (this.#cache.tree.evaluatedSize + rows <= this.#budget) this.#cache.compact();
      else if (this.#running.size > 1) this.#setBackYoungest();
      else if (this.#idle.dropOldest()) continue;
      else if (this.#cache.tree.evaluatedSize + rows <= layout.cells) this.#cache.compact();
      else throw new Error("the KV cache is smaller than one context");
    }
  }

  /** It keeps the tokens that it has written, and their cells are evaluated again later. */
  #setBackYoungest(): void {
    const [task, sequence] = [...this.#running].at(-1) as [T, Sequence];
    this.#running.delete(task);
    this.#cache.truncate(sequence, 0);
    // Replies are longer than was thought.
    this.#lengths.record(task, 2 * (task.tokens.length - task.promptLength + this.#cellsToCome(task)));
    this.#enqueue(task);
  }
}
