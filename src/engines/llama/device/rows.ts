// The arithmetic of picking as ggml graphs, which run on the device that holds the logits and take many rows at once.
import { hostRows } from "../../local/logits.js";
import { type Draw, type LogitRows, NO_TOKEN, type SoundRow } from "../../local/picking.js";
import { CPU_DEVICE, TENSOR_TYPES } from "../binding/graph.js";
import type { Library, Pointer } from "../binding/library.js";
import type { LogitMatrix } from "./held-logits.js";

const { F32, I32 } = TENSOR_TYPES;
const FLOAT = Float32Array.BYTES_PER_ELEMENT;
const MOST_NODES = 64;
// A graph takes as many rows as have this many logits, and holds up to five tensors of their size at once.
const MOST_LOGITS = 2 ** 23;
const COPIES = 5;
const SMALL_TENSOR_BYTES = 2 ** 20;

/** The GPU memory that picking needs. */
export const pickingBytes = (sequences: number, tokens: number) =>
  COPIES * Math.min(sequences * tokens, MOST_LOGITS) * FLOAT + SMALL_TENSOR_BYTES;

type Values = Float32Array | Int32Array;

/** What a graph is built from. `floats` and `integers` make inputs that hold one value for each row. */
interface Parts {
  context: Pointer;
  logits: Pointer;
  rowsAt(rows: number[]): Pointer;
  floats(values: number[]): Pointer;
  integers(values: number[]): Pointer;
  /** Each row's entries at that row's places. */
  at(rows: Pointer, places: Pointer): Pointer;
}

class Unsupported extends Error {}

export class DeviceRows {
  /** Spent waiting for the device. */
  seconds = 0;
  fetchedBytes = 0;
  readonly #library: Library;
  readonly #sequences: number;
  #opened?: { device: Pointer; backend: Pointer; allocator: Pointer };
  #matrix!: LogitMatrix;

  constructor(library: Library, sequences: number) {
    this.#library = library;
    this.#sequences = sequences;
  }

  /** What it holds on the device. */
  get heldBytes(): number {
    return this.#opened ? this.#library.ggml_gallocr_get_buffer_size(this.#opened.allocator, 0) : 0;
  }

  of(matrix: LogitMatrix): LogitRows {
    this.#matrix = matrix;
    const fetched = hostRows((row) => this.#fetch(row));
    const perGraph = Math.max(1, Math.floor(MOST_LOGITS / matrix.tokens));
    const inParts = <A, R>(asked: A[], onDevice: (part: A[]) => R[], onHost: (part: A[]) => R[], most = perGraph) =>
      Array.from({ length: Math.ceil(asked.length / most) }, (_, at) => {
        const part = asked.slice(at * most, (at + 1) * most);
        try {
          return onDevice(part);
        } catch (error) {
          if (error instanceof Unsupported) return onHost(part);
          throw error;
        }
      }).flat();
    return {
      best: (rows) => inParts(rows, (part) => this.#best(part), fetched.best, rows.length),
      logprobs: (asked) => inParts(asked, (part) => this.#logprobs(part), fetched.logprobs),
      propose: (asked) => inParts(asked, (part) => this.#propose(part), fetched.propose),
      likeliest: (rows, count) =>
        inParts(
          rows,
          (part) => this.#likeliest(part, Math.min(count, matrix.tokens)),
          (part) => fetched.likeliest(part, count),
        ),
    };
  }

  #best(rows: number[]): number[] {
    const { ggml_argmax, ggml_sum_rows } = this.#library;
    const { tokens, sums } = this.#compute(({ context, logits }) => ({
      tokens: [ggml_argmax(context, logits), new Int32Array(this.#matrix.rows)],
      // Argmax passes over a NaN. A token that is ruled out has minus infinity, which is sound.
      sums: [ggml_sum_rows(context, logits), new Float32Array(this.#matrix.rows)],
    }));
    return rows.map((row) => ((sums[row] as number) < Infinity ? Math.max(tokens[row] as number, NO_TOKEN) : NO_TOKEN));
  }

  #logprobs(asked: (SoundRow & { token: number })[]): number[] {
    const { ggml_soft_max } = this.#library;
    // A rare token's own probability may be too small for F32, but the likeliest's is not.
    const { own, top, chance } = this.#compute(({ context, rowsAt, integers, at }) => {
      const rows = rowsAt(asked.map(({ row }) => row));
      const best = integers(asked.map(({ best }) => best));
      return {
        own: [at(rows, integers(asked.map(({ token }) => token))), new Float32Array(asked.length)],
        top: [at(rows, best), new Float32Array(asked.length)],
        chance: [at(ggml_soft_max(context, rows), best), new Float32Array(asked.length)],
      };
    });
    return asked.map((_, at) => (own[at] as number) - (top[at] as number) + Math.log(chance[at] as number));
  }

  #likeliest(asked: number[], count: number) {
    const { ggml_top_k } = this.#library;
    const { tokens, values } = this.#compute(({ context, rowsAt, at }) => {
      const rows = rowsAt(asked);
      const top = ggml_top_k(context, rows, count);
      return {
        tokens: [top, new Int32Array(asked.length * count)],
        values: [at(rows, top), new Float32Array(asked.length * count)],
      };
    });
    return asked.map((_, row) => {
      const candidates = [];
      for (let at = row * count; at < (row + 1) * count; at++)
        candidates.push({ token: tokens[at] as number, logit: values[at] as number });
      return candidates;
    });
  }

  #propose(asked: (SoundRow & Draw)[]) {
    const { ggml_soft_max, ggml_mul, ggml_sub, ggml_step, ggml_cumsum, ggml_sum_rows, ggml_cast, ggml_neg } =
      this.#library;
    const { tokens, values, above } = this.#compute(({ context, rowsAt, floats, integers, at }) => {
      const rows = rowsAt(asked.map(({ row }) => row));
      const scaled = ggml_mul(context, rows, floats(asked.map(({ temperature }) => 1 / temperature)));
      const chances = ggml_soft_max(context, scaled);
      const over = (least: Pointer) => ggml_mul(context, ggml_step(context, ggml_sub(context, rows, least)), chances);
      const sums = ggml_cumsum(context, over(floats(asked.map(({ floor }) => floor))));
      const total = at(sums, integers(asked.map(() => this.#matrix.tokens - 1)));
      const place = ggml_mul(context, total, floats(asked.map(({ lot }) => lot)));
      const before = ggml_step(context, ggml_neg(context, ggml_sub(context, sums, place)));
      const token = ggml_cast(context, ggml_sum_rows(context, before), I32);
      const logit = at(rows, token);
      return {
        tokens: [token, new Int32Array(asked.length)],
        values: [logit, new Float32Array(asked.length)],
        above: [ggml_sum_rows(context, over(logit)), new Float32Array(asked.length)],
      };
    });
    return asked.map((_, at) => ({
      token: tokens[at] as number,
      logit: values[at] as number,
      above: above[at] as number,
    }));
  }

  #open(context: Pointer) {
    const library = this.#library;
    const { buffer, tokens } = this.#matrix;
    const device = library.ggml_backend_buffer_is_host(buffer)
      ? library.ggml_backend_dev_by_type(CPU_DEVICE)
      : library.ggml_backend_buft_get_device(library.ggml_backend_buffer_get_type(buffer));
    const backend = library.ggml_backend_dev_init(device, null);
    if (!backend) throw new Error("the device did not start");
    // All the memory is taken once. Mesa's software driver writes to a buffer that has been replaced by a larger one.
    const allocator = library.ggml_gallocr_new(library.ggml_backend_dev_buffer_type(device));
    const graph = library.ggml_new_graph_custom(context, 1, false);
    const floats = pickingBytes(this.#sequences, tokens) / FLOAT;
    library.ggml_build_forward_expand(graph, library.ggml_new_tensor_4d(context, F32, floats, 1, 1, 1));
    if (!library.ggml_gallocr_alloc_graph(allocator, graph)) throw new Error("the GPU is out of memory");
    return { device, backend, allocator };
  }

  /** llama.cpp's own tensor would bring the whole model into a graph, so this is another over the same memory. */
  #withLogits<T>(work: (context: Pointer, logits: Pointer) => T): T {
    const library = this.#library;
    const { buffer, data, tokens, rows } = this.#matrix;
    const context = library.ggml_init({ mem_size: 2 ** 16, mem_buffer: null, no_alloc: true });
    try {
      const logits = library.ggml_new_tensor_4d(context, F32, tokens, rows, 1, 1);
      if (library.ggml_backend_tensor_alloc(buffer, logits, data) !== 0) throw new Error("the logits cannot be read");
      return work(context, logits);
    } finally {
      library.ggml_free(context);
    }
  }

  #fetch(row: number): Float32Array {
    const values = new Float32Array(this.#matrix.tokens);
    const bytes = values.byteLength;
    this.#withLogits((_, logits) => this.#library.ggml_backend_tensor_get(logits, values, row * bytes, bytes));
    this.fetchedBytes += bytes;
    return values;
  }

  #compute<Name extends string>(build: (parts: Parts) => Record<Name, [Pointer, Values]>): Record<Name, Values> {
    const library = this.#library;
    return this.#withLogits((context, logits) => {
      this.#opened ??= this.#open(context);
      const { device, backend, allocator } = this.#opened;
      const inputs: [Pointer, Values][] = [];
      const input = (type: number, values: Values, width = 1) => {
        const tensor = library.ggml_new_tensor_4d(context, type, width, values.length / width, 1, 1);
        library.ggml_set_input(tensor);
        inputs.push([tensor, values]);
        return tensor;
      };
      const outputs = Object.entries<[Pointer, Values]>(
        build({
          context,
          logits,
          rowsAt: (rows) => library.ggml_get_rows(context, logits, input(I32, new Int32Array(rows), rows.length)),
          floats: (values) => input(F32, new Float32Array(values)),
          integers: (values) => input(I32, new Int32Array(values)),
          at: (rows, places) => {
            const count = library.ggml_nrows(rows);
            const entries = library.ggml_reshape_3d(context, rows, 1, this.#matrix.tokens, count);
            const found = library.ggml_get_rows(context, entries, places);
            return library.ggml_reshape_3d(context, found, library.ggml_nelements(places) / count, count, 1);
          },
        }),
      );
      const graph = library.ggml_new_graph_custom(context, MOST_NODES, false);
      for (const [, [node]] of outputs) {
        library.ggml_set_output(node);
        library.ggml_build_forward_expand(graph, node);
      }
      for (let at = library.ggml_graph_n_nodes(graph) - 1; at >= 0; at--)
        if (!library.ggml_backend_dev_supports_op(device, library.ggml_graph_node(graph, at))) throw new Unsupported();

      const start = performance.now();
      if (!library.ggml_gallocr_alloc_graph(allocator, graph)) throw new Error("the GPU is out of memory");
      for (const [tensor, values] of inputs) library.ggml_backend_tensor_set(tensor, values, 0, values.byteLength);
      if (library.ggml_backend_graph_compute(backend, graph) !== 0) throw new Error("picking tokens failed");
      const results = outputs.map(([name, [node, values]]) => {
        library.ggml_backend_tensor_get(node, values, 0, values.byteLength);
        this.fetchedBytes += values.byteLength;
        return [name, values];
      });
      this.seconds += (performance.now() - start) / 1000;
      return Object.fromEntries(results);
    });
  }
}
