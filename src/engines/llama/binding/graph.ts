import type { Library, Pointer } from "./library.js";

export const TENSOR_TYPES = { F32: 0, F16: 1, Q8_0: 8, Q4_K: 12, Q6_K: 14, I32: 26 };
export const CPU_DEVICE = 0;

/** Small computations on one device, with no model. All nodes must be made before the first is computed. */
export interface Graph {
  context: Pointer;
  input(type: number, sizes: number[], values: ArrayBufferView): Pointer;
  compute(node: Pointer, count: number): Float32Array;
}

export function onDevice(library: Library, device: Pointer, work: (graph: Graph) => void): void {
  const backend = library.ggml_backend_dev_init(device, null);
  if (!backend) throw new Error("the device did not start");
  const context = library.ggml_init({ mem_size: 2 ** 20, mem_buffer: null, no_alloc: true });
  const inputs = new Map<Pointer, ArrayBufferView>();
  let buffer: Pointer | null = null;
  try {
    work({
      context,
      input(type, [first = 1, second = 1, third = 1, fourth = 1], values) {
        const tensor = library.ggml_new_tensor_4d(context, type, first, second, third, fourth);
        inputs.set(tensor, values);
        return tensor;
      },
      compute(node, count) {
        buffer ??= library.ggml_backend_alloc_ctx_tensors(context, backend);
        if (!buffer) throw new Error("the device is out of memory");
        // A result that was never written must not pass for a right one.
        const results = new Float32Array(count).fill(Number.NaN);
        for (const [tensor, values] of [...inputs, [node, results] as const])
          library.ggml_backend_tensor_set(tensor, values, 0, values.byteLength);
        const graph = library.ggml_new_graph(context);
        library.ggml_build_forward_expand(graph, node);
        if (library.ggml_backend_graph_compute(backend, graph) !== 0) throw new Error("a test kernel failed");
        library.ggml_backend_tensor_get(node, results, 0, results.byteLength);
        return results;
      },
    });
  } finally {
    if (buffer) library.ggml_backend_buffer_free(buffer);
    library.ggml_free(context);
    library.ggml_backend_free(backend);
  }
}
