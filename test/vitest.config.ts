import { defineConfig } from "vitest/config";

// These give an engine every core, and more threads than cores is many times slower.
const EVERY_CORE = [
  "test/with-model/smollm2.test.ts",
  "test/engines/{llama,onnx}/engine.test.ts",
  "test/cli/{commands,offline}.test.ts",
];

const common = { setupFiles: ["test/support/setup.ts"], testTimeout: 180_000, hookTimeout: 180_000 };

export default defineConfig({
  test: {
    projects: [
      { test: { ...common, name: "alone", include: EVERY_CORE, fileParallelism: false, sequence: { groupOrder: 1 } } },
      {
        test: {
          ...common,
          name: "side by side",
          include: ["test/**/*.test.ts"],
          exclude: EVERY_CORE,
          maxWorkers: 2,
          sequence: { groupOrder: 2 },
        },
      },
    ],
  },
});
