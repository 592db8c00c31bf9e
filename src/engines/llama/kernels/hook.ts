// Loads compiled kernels into a model's process, and holds them to llama.cpp's own before they are trusted.
import koffi, { type LibraryHandle } from "koffi";
import { CPU_DEVICE, type Graph, onDevice, TENSOR_TYPES } from "../binding/graph.js";
import type { Library, Pointer } from "../binding/library.js";
import { picksRightly } from "./logits.js";

/** A compiled variant, and the operations that it is to take from llama.cpp. */
export interface KernelsInUse {
  file: string;
  product: boolean;
  attention: boolean;
}

// A handle that is collected would unload its library.
const handles: LibraryHandle[] = [];

/** It must come before ggml's CPU backend is loaded. A cache that programs cannot be run from is no reason to stop. */
export function loadBarrier(file: string): void {
  try {
    handles.push(koffi.load(file, { global: true }));
  } catch {}
}

function operationNamed(library: Library, name: string): number {
  let operation = 0;
  while (library.ggml_op_name(operation) !== name) operation++;
  return operation;
}

export function loadKernels(file: string): LibraryHandle {
  const handle = koffi.load(file);
  handles.push(handle);
  return handle;
}

/** The parameters that put the kernels into one context. They last as long as the process. */
export function hookFor(library: Library, { file, product, attention }: KernelsInUse) {
  const handle = loadKernels(file);
  const kernels: Pointer | null = handle.func("void *open_kernels(int, int, int)")(
    product ? operationNamed(library, "MUL_MAT") : -1,
    attention ? operationNamed(library, "FLASH_ATTN_EXT") : -1,
    operationNamed(library, "CUSTOM"),
  );
  if (!kernels) throw new Error("the system does not allow their instructions");
  return { cb_eval: koffi.address(handle.symbol("take_over", "void")), cb_eval_user_data: kernels };
}

// llama.cpp rounds activations to 8 bits, and sums attention in F16. A fault gives errors near 1.
const MOST_RELATIVE_ERROR = 0.03;
const MASKED = 0xfc00;

/** Nodes whose sizes fill no tile, each with the number of its results. */
function smallCases(library: Library, { context, input }: Graph): Record<string, [Pointer, number]> {
  // Every start pays for these, and `randomFor` would take a third of a second.
  let state = 1;
  function below(bound: number): number {
    state = (state * 48_271) % 0x7fffffff;
    return state % bound;
  }
  const floats = (length: number) => new Float32Array(length).map(() => below(2001) / 1000 - 1);
  const half = () => 0x3400 + below(0x800) + 0x8000 * below(2);
  const { F16, F32, I32, Q8_0, Q4_K, Q6_K } = TENSOR_TYPES;

  const [width, height, tokens] = [1792, 35, 37];
  // A block is a scale, and 32 bytes from -127 to 127.
  const twoBytes = () => ((129 + below(255)) % 256) * 256 + ((129 + below(255)) % 256);
  const blocks = new Uint16Array((17 * width * height) / 32).map((_, at) => (at % 17 ? twoBytes() : half()));
  // Any bytes make a block of these, but for its scales.
  const kBlocks = (words: number, scales: number[]) =>
    new Uint16Array((words * width * height) / 256).map((_, at) =>
      scales.includes(at % words) ? half() : below(2 ** 16),
    );
  const activations = input(F32, [width, tokens], floats(width * tokens));
  const times = (weights: Pointer) => library.ggml_mul_mat(context, weights, activations);

  // Two sequences of three new tokens, which share 70 of their 100 positions.
  const [size, heads, listed, cells] = [64, 6, 256, 130];
  const cellOf = (sequence: number, position: number) =>
    position >= 100 ? -1 : position < 70 ? position : position + 30 * sequence;
  const lists = Int32Array.from({ length: 2 * listed }, (_, at) => cellOf(Math.floor(at / listed), at % listed));
  const isSeen = (at: number) => at % listed <= 97 + (Math.floor(at / listed) % 3);
  const mask = Uint16Array.from({ length: 6 * listed }, (_, at) => (isSeen(at) ? 0 : MASKED));
  const cache = () => input(F16, [size, cells, 2], new Uint16Array(size * cells * 2).map(half));
  const attention = library.ggml_flash_attn_ext_rows(
    context,
    input(F32, [size, 3, heads, 2], floats(size * heads * 6)),
    cache(),
    cache(),
    input(F16, [listed, 3, 1, 2], mask),
    input(I32, [listed, 2], lists),
    0.5,
    0,
    0,
  );
  return {
    "Q8_0 product": [times(input(Q8_0, [width, height], blocks)), height * tokens],
    "Q4_K product": [times(input(Q4_K, [width, height], kBlocks(72, [0, 1]))), height * tokens],
    "Q6_K product": [times(input(Q6_K, [width, height], kBlocks(105, [104]))), height * tokens],
    "F32 product": [times(input(F32, [width, 3], floats(width * 3))), 3 * tokens],
    attention: [attention, size * heads * 6],
  };
}

/** Throws unless the kernels give what llama.cpp's give. An instruction that the processor lacks ends the process. */
export function checkKernels(library: Library, file: string): void {
  const { cb_eval, cb_eval_user_data } = hookFor(library, { file, product: true, attention: true });
  const takeOver = koffi.proto("bool", ["void *", "bool", "void *"]);
  onDevice(library, library.ggml_backend_dev_by_type(CPU_DEVICE), (graph) => {
    for (const [name, [node, count]] of Object.entries(smallCases(library, graph))) {
      const theirs = graph.compute(node, count);
      koffi.call(cb_eval, takeOver, node, true, cb_eval_user_data);
      const ours = graph.compute(node, count);
      const error = Math.hypot(...ours.map((value, at) => value - (theirs[at] ?? 0))) / Math.hypot(...theirs);
      if (library.ggml_op_desc(node) !== "CUSTOM" || !(error < MOST_RELATIVE_ERROR))
        throw new Error(`their ${name} does not agree with llama.cpp's`);
    }
  });
  const logits = Float32Array.from({ length: 1203 }, (_, token) => 3 * Math.sin(token));
  if (!picksRightly(loadKernels(file), logits)) throw new Error("they pick the wrong tokens");
}
