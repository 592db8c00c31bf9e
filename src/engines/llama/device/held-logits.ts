// llama.cpp copies every row of logits to the host, unless its sequence has a sampler. So each is given one that works
// nothing out, and only notes where its row lies.
import koffi from "koffi";
import type { Library, Pointer } from "../binding/library.js";
import type { Run } from "../scheduler/scheduler.js";

/** F32, with a row for each sequence that asked for logits. It lasts until the next pass. */
export interface LogitMatrix {
  buffer: Pointer;
  data: Pointer;
  tokens: number;
  rows: number;
}

// Byte offsets in a `ggml_tensor`, which `kernels/tensor.h` spells out.
const TENSOR = { buffer: 8, width: 16, height: 24, source: 152, viewOffset: 240, data: 248 };
// Slots among the functions of a `llama_sampler_i`.
const SAMPLER = { slots: 12, init: 6, apply: 8 };
const INIT = koffi.pointer(koffi.proto("bool", ["void *", "void *", "uint32_t"]));
const APPLY = koffi.pointer(koffi.proto("void", ["void *", "void *", "void *", "void *"]));
const [POINTER, SIZE] = [koffi.type("void *"), koffi.type("int64_t")];

const pointerAt = (struct: Pointer, offset: number): Pointer => koffi.decode(struct, offset, POINTER);
const sizeAt = (struct: Pointer, offset: number): number => koffi.decode(struct, offset, SIZE);

export class HeldLogits {
  /** For each sequence, llama.cpp's view of its row in the latest graph. A graph is used again only for the same rows. */
  readonly #views: Pointer[] = [];
  #seconds = 0;

  constructor(library: Library, context: Pointer, sequences: number) {
    const sequenceOf = new Map<Pointer, number>();
    const note = (sampler: Pointer, _context: Pointer, _graph: Pointer, outputs: Pointer) => {
      const start = performance.now();
      this.#views[sequenceOf.get(sampler) as number] = pointerAt(outputs, 0);
      // What is left here would be fetched.
      koffi.encode(outputs, POINTER, null);
      this.#seconds += (performance.now() - start) / 1000;
    };
    const functions = koffi.alloc(POINTER, SAMPLER.slots);
    const callbacks = {
      [SAMPLER.init]: koffi.register(() => true, INIT),
      [SAMPLER.apply]: koffi.register(note, APPLY),
    };
    for (let slot = 0; slot < SAMPLER.slots; slot++)
      koffi.encode(functions, slot * koffi.sizeof(POINTER), POINTER, callbacks[slot] ?? null);
    for (let sequence = 0; sequence < sequences; sequence++) {
      const sampler = library.llama_sampler_init(functions, null);
      const chain = library.llama_sampler_chain_init({ no_perf: true });
      sequenceOf.set(sampler, sequence);
      library.llama_sampler_chain_add(chain, sampler);
      if (!library.llama_set_sampler(context, sequence, chain)) throw new Error("llama.cpp refused a sampler");
    }
  }

  /** The time that llama.cpp has spent in here since the last call. */
  takeSeconds(): number {
    const seconds = this.#seconds;
    this.#seconds = 0;
    return seconds;
  }

  get matrix(): LogitMatrix {
    // The views are of a padded copy, which nothing needs and so is never made.
    const logits = pointerAt(pointerAt(this.#views[0] as Pointer, TENSOR.source), TENSOR.source);
    return {
      buffer: pointerAt(logits, TENSOR.buffer),
      data: pointerAt(logits, TENSOR.data),
      tokens: sizeAt(logits, TENSOR.width),
      rows: sizeAt(logits, TENSOR.height),
    };
  }

  rowsOf(runs: Run<unknown>[]): number[] {
    const asked = runs.filter(({ logits }) => logits).length;
    if (asked === 0) return [];
    const { tokens, rows } = this.matrix;
    if (rows !== asked) throw new Error("llama.cpp split a pass, and kept only the logits of its last part");
    const rowBytes = tokens * Float32Array.BYTES_PER_ELEMENT;
    return runs.map(({ sequence }) => sizeAt(this.#views[sequence] as Pointer, TENSOR.viewOffset) / rowBytes);
  }
}
