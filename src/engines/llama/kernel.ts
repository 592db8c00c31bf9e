import type { Library, Pointer } from "./binding/library.js";

const F32 = 0;
// CUDA leaves a product of this size to cuBLAS.
const SIDE = 32;

/**
 * A device can be listed and still run nothing, as when its driver is too old to compile the kernels. So one of
 * llama.cpp's own kernels and a matrix product are run on it. A failure may abort the process.
 */
export function runKernels(library: Library, device: Pointer): void {
  const backend = library.ggml_backend_dev_init(device, null);
  if (!backend) throw new Error("the device did not start");
  const context = library.ggml_init({ mem_size: 2 ** 20, mem_buffer: null, no_alloc: true });
  const input = library.ggml_new_tensor_2d(context, F32, SIDE, SIDE);
  const sum = library.ggml_add(context, input, input);
  // Vulkan has no second library to prove, and may take seconds to compile a product's shader.
  const [result, expected] =
    library.binaries.backend === "vulkan" ? [sum, 2] : [library.ggml_mul_mat(context, input, sum), 2 * SIDE];
  const graph = library.ggml_new_graph(context);
  library.ggml_build_forward_expand(graph, result);
  const buffer = library.ggml_backend_alloc_ctx_tensors(context, backend);
  if (!buffer) throw new Error("the device is out of memory");

  const values = new Float32Array(SIDE * SIDE).fill(1);
  library.ggml_backend_tensor_set(input, values, 0, values.byteLength);
  const status = library.ggml_backend_graph_compute(backend, graph);
  library.ggml_backend_tensor_get(result, values, 0, values.byteLength);
  library.ggml_backend_buffer_free(buffer);
  library.ggml_free(context);
  library.ggml_backend_free(backend);
  if (status !== 0 || values.some((value) => value !== expected)) throw new Error("a test kernel gave a wrong result");
}
