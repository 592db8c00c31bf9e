import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    setupFiles: ["test/support/setup.ts"],
    // The engine takes every core, and more threads than cores is many times slower.
    fileParallelism: false,
    testTimeout: 60_000,
  },
});
