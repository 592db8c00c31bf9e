import koffi from "koffi";
import { PORTABLE, pickFrom, type RowMaths } from "../local/logits.js";
import { type Picked, pickTokens, type Want } from "../local/picking.js";
import type { Library, Pointer } from "./binding/library.js";
import { type ContextConfig, createContext } from "./binding/load.js";
import { HeldLogits } from "./device/held-logits.js";
import { DeviceRows } from "./device/rows.js";
import { loadKernels } from "./kernels/hook.js";
import { vectorMaths } from "./kernels/logits.js";
import type { CacheChange, CacheLayout, Fragment } from "./scheduler/kv-cache.js";
import type { Pass } from "./scheduler/scheduler.js";

const DECODE = 1;
const ALL = -1;

/** Carries out the scheduler's passes on a llama.cpp context. */
export class ModelRunner {
  /** The part of the last pass that was spent waiting for llama.cpp or the GPU. */
  deviceSeconds = 0;
  /** On a GPU, tokens are picked where the logits are. */
  readonly device?: { logits: HeldLogits; rows: DeviceRows };
  readonly #library: Library;
  readonly #context: Pointer;
  readonly #memory: Pointer;
  readonly #batch: Pointer;
  readonly #layout: CacheLayout;
  readonly #vocabularySize: number;
  readonly #maths: RowMaths;
  /** The sequence that holds dropped cells, where they must not be written again yet. */
  readonly #spare: number;
  readonly #position = new Int32Array(4);
  #buffer = Buffer.alloc(0);

  constructor(library: Library, model: Pointer, config: ContextConfig, layout: CacheLayout) {
    this.#library = library;
    this.#context = createContext(library, model, config);
    this.#memory = library.llama_get_memory(this.#context);
    this.#batch = library.llama_batch_ext_init(this.#context);
    this.#layout = layout;
    this.#spare = layout.ids;
    this.#vocabularySize = library.llama_vocab_n_tokens(library.llama_model_get_vocab(model));
    this.#maths = config.kernels ? vectorMaths(loadKernels(config.kernels.file), this.#vocabularySize) : PORTABLE;
    if (config.gpuLayers > 0)
      this.device = {
        logits: new HeldLogits(library, this.#context, layout.ids),
        rows: new DeviceRows(library, layout.ids),
      };
  }

  /** Gives each run's token, if it feeds a task. */
  run<T>(pass: Pass<T>, wantOf: (task: T, row: number) => Want): (Picked | undefined)[] {
    const { runs } = pass;
    const rows = this.evaluate(pass);
    const wants = runs.flatMap(({ feeds }, index) => (feeds ? wantOf(feeds, rows[index] as number) : []));
    const picks = this.#pick(wants);
    let next = 0;
    return runs.map(({ feeds }) => (feeds ? picks[next++] : undefined));
  }

  /** Gives the row of each run's logits. */
  evaluate({ changes, runs }: Pass<unknown>): number[] {
    const library = this.#library;
    for (const change of changes) this.#change(change);
    library.llama_batch_ext_clear(this.#batch);
    const firstRows = runs.map(({ sequence, start, tokens, logits }) => {
      const [first] = tokens.map((token, offset) => this.#addRow(sequence, start + offset, token)) as [number];
      if (logits) library.llama_batch_ext_set_output_logits(this.#batch, first, true);
      return first;
    });
    const start = performance.now();
    const status = library.llama_process(this.#context, DECODE, this.#batch);
    if (status !== 0) throw new Error(`a forward pass failed with status ${status}`);
    library.llama_synchronize(this.#context);
    const held = this.device?.logits;
    this.deviceSeconds = (performance.now() - start) / 1000 - (held?.takeSeconds() ?? 0);
    return held ? held.rowsOf(runs) : firstRows;
  }

  /** On a CPU. They last until the next pass. */
  logitsOf(row: number): Float32Array {
    const logits = this.#library.llama_get_logits_ith(this.#context, row);
    if (!logits) throw new Error("llama.cpp gave no logits");
    return new Float32Array(koffi.view(logits, Float32Array.BYTES_PER_ELEMENT * this.#vocabularySize));
  }

  /** Takes off any adapter and puts this one on. The cache is emptied, since llama.cpp would go on using it. */
  setAdapter(adapter: Pointer | undefined): void {
    this.#library.llama_memory_clear(this.#memory, true);
    const [adapters, scales] = [BigUint64Array.of(adapter ?? 0n), Float32Array.of(1)];
    if (this.#library.llama_set_adapters_lora(this.#context, adapters, adapter ? 1 : 0, scales) !== 0)
      throw new Error("llama.cpp refused the adapter");
  }

  #addRow(sequence: number, position: number, token: number): number {
    const row = this.#library.llama_batch_ext_add_token(this.#batch, sequence, token);
    // Some models give a token up to four coordinates.
    if (row < 0 || !this.#library.llama_batch_ext_set_pos(this.#batch, row, this.#position.fill(position)))
      throw new Error("llama.cpp refused a token");
    return row;
  }

  #pick(wants: Want[]): Picked[] {
    // One row at a time, while it is in the processor's cache.
    if (!this.device) return wants.map((want) => pickFrom(this.logitsOf(want.row), want, this.#maths));
    if (wants.length === 0) return [];
    const { logits, rows } = this.device;
    const waited = rows.seconds;
    const picks = pickTokens(rows.of(logits.matrix), wants);
    this.deviceSeconds += rows.seconds - waited;
    return picks;
  }

  #change(change: CacheChange): void {
    const { llama_memory_seq_cp: copy } = this.#library;
    if (change.kind === "compact") {
      this.#remove(this.#spare);
      for (const fragment of change.fragments) this.#moveDown(fragment);
    } else if (change.kind === "truncate") {
      if (this.#layout.keepsOrder) copy(this.#memory, change.sequence, this.#spare, change.length, ALL);
      this.#remove(change.sequence, change.length);
    } else if (this.#layout.shared) copy(this.#memory, change.from, change.to, change.start ?? 0, change.length);
    else {
      // A separate cache can only be copied whole.
      copy(this.#memory, change.from, change.to, ALL, ALL);
      this.#remove(change.to, change.length);
    }
  }

  #remove(sequence: number, start = 0, end = ALL): void {
    if (!this.#library.llama_memory_seq_rm(this.#memory, sequence, start, end))
      throw new Error("llama.cpp could not drop the end of a sequence");
  }

  /** llama.cpp cannot move cells, but a state that is read and written back takes the lowest free ones. */
  #moveDown({ sequences, start, end }: Fragment): void {
    const [library, spare] = [this.#library, this.#spare];
    library.llama_memory_seq_cp(this.#memory, sequences[0] as number, spare, start, end);
    const size = library.llama_state_seq_get_size(this.#context, spare);
    if (size > this.#buffer.length) this.#buffer = Buffer.allocUnsafe(size);
    const read = library.llama_state_seq_get_data(this.#context, this.#buffer, size, spare);
    for (const sequence of sequences) this.#remove(sequence, start, end);
    if (read !== size || library.llama_state_seq_set_data(this.#context, this.#buffer, size, spare) !== size)
      throw new Error("llama.cpp could not move cells of its KV cache");
    for (const sequence of sequences) library.llama_memory_seq_cp(this.#memory, spare, sequence, start, end);
    this.#remove(spare);
  }
}
