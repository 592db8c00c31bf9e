import { expect, test } from "vitest";
import { NoGpu } from "../../../src/engines/llama/no-gpu.js";

const missing = (library) => `Failed to load shared library: ${library}: cannot open shared object file`;
const lacks = (library) => `libggml-cuda.so: ${missing(library)}`;
const init = (error) => `ggml_cuda_init: failed to initialize CUDA: ${error}`;

test.each([
  ["cuda", [`${missing("libcuda.so.1")}; ${lacks("libcudart.so.13")}`], "No NVIDIA driver"],
  ["cuda", [lacks("libcudart.so.13"), lacks("libcublas.so.12")], "cudart and cuBLAS are not both found"],
  ["cuda", [lacks("libcudart.so.13"), init("no CUDA-capable device is detected")], "shows no GPU"],
  ["cuda", [init("CUDA driver version is insufficient for CUDA runtime version"), lacks("libcudart.so.12")], "too old"],
  ["cuda", ["ADD failed\nCUDA error: no kernel image is available for execution on the device"], "so old a GPU"],
  ["cuda", [lacks("libcudart.so.13"), init("unknown error")], "(failed to initialize CUDA: unknown error)"],
  ["vulkan", [missing("libvulkan.so.1")], "loader is not installed"],
  ["vulkan", ["\n"], "No GPU has a Vulkan driver"],
  ["metal", ["SIGSEGV"], "It did not start (SIGSEGV)"],
])("on %s, %j is explained", (backend, said, words) => {
  expect(new NoGpu(backend, said).explanation).toContain(words);
});
