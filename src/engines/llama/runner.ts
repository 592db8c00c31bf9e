import koffi from "koffi";
import type { Library, Pointer } from "./binding/library.js";
import { type ContextConfig, createContext } from "./binding/load.js";
import type { CacheChange, CacheLayout, Fragment } from "./scheduler/kv-cache.js";
import type { Pass } from "./scheduler/scheduler.js";

const DECODE = 1;
const ALL = -1;
const NO_TOKEN = -1;
// Vulkan aborts on a row of logits that starts off its device's alignment, which is 256 bytes at most.
const VULKAN_ALIGNED_LOGITS = 64;

/** What a pass worked out for one run. A GPU picks the likeliest token itself, which spares fetching the logits. */
export type Output = { token: number } | { logits: Float32Array };

/** Carries out the scheduler's passes on a llama.cpp context. */
export class ModelRunner {
  /** How long llama.cpp took over the last pass. */
  forwardSeconds = 0;
  readonly #library: Library;
  readonly #context: Pointer;
  readonly #memory: Pointer;
  readonly #batch: Pointer;
  readonly #layout: CacheLayout;
  readonly #vocabularySize: number;
  #picksOnDevice: boolean;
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
    const isAligned = library.binaries.backend !== "vulkan" || this.#vocabularySize % VULKAN_ALIGNED_LOGITS === 0;
    this.#picksOnDevice = config.gpuLayers > 0 && isAligned;
    if (this.#picksOnDevice) for (let sequence = 0; sequence < layout.ids; sequence++) this.#pickOnDevice(sequence);
  }

  /** Gives each run's output, if it feeds a task. Logits last until the next pass. */
  run({ changes, runs }: Pass<unknown>, needsLogits = false): (Output | undefined)[] {
    const library = this.#library;
    if (needsLogits && this.#picksOnDevice) this.#stopPicking();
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
    this.forwardSeconds = (performance.now() - start) / 1000;
    return runs.map(({ feeds }, index) => (feeds ? this.#output(firstRows[index] as number) : undefined));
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

  #output(row: number): Output {
    const token = this.#picksOnDevice ? this.#library.llama_get_sampled_token_ith(this.#context, row) : NO_TOKEN;
    if (token !== NO_TOKEN) return { token };
    const logits = this.#library.llama_get_logits_ith(this.#context, row);
    if (!logits) throw new Error("llama.cpp gave no logits");
    return { logits: new Float32Array(koffi.view(logits, Float32Array.BYTES_PER_ELEMENT * this.#vocabularySize)) };
  }

  #pickOnDevice(sequence: number): void {
    const library = this.#library;
    const chain = library.llama_sampler_chain_init({ no_perf: true });
    // With the greedy sampler alone, all logits would still be copied to the host.
    library.llama_sampler_chain_add(chain, library.llama_sampler_init_temp(0));
    library.llama_sampler_chain_add(chain, library.llama_sampler_init_greedy());
    library.llama_set_sampler(this.#context, sequence, chain);
  }

  /** For good, since llama.cpp plans its buffers anew whenever a sequence's sampler changes. */
  #stopPicking(): void {
    for (let sequence = 0; sequence < this.#layout.ids; sequence++)
      this.#library.llama_set_sampler(this.#context, sequence, null);
    this.#picksOnDevice = false;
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
