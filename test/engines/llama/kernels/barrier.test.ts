import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useLlamaSource } from "../../../support/llama-source.js";

const source = useLlamaSource(["ggml/src/ggml-cpu/ggml-cpu.c"]);

test("ggml's thread pool starts as barrier.c takes it to", ({ skip }) => {
  const text = readFileSync(join(source(skip), "ggml/src/ggml-cpu/ggml-cpu.c"), "utf8");
  const [, body] = text.match(/struct ggml_threadpool \{([^}]*)/);
  const fields = body
    .replace(/\/\/.*/g, "")
    .replace(/\s+/g, " ")
    .trim()
    .split("; ");
  expect(fields.slice(0, 7)).toEqual([
    "ggml_mutex_t mutex",
    "ggml_cond_t cond",
    "struct ggml_cgraph * cgraph",
    "struct ggml_cplan * cplan",
    "atomic_int n_graph",
    "atomic_int GGML_CACHE_ALIGN n_barrier",
    "atomic_int GGML_CACHE_ALIGN n_barrier_passed",
  ]);
  expect(text).toMatch(/#define GGML_CACHE_LINE +64\n/);
  expect(text).toContain("#define GGML_THREADPOOL_N_THREADS_MASK (0xffffU)");
});
