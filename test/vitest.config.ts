import { defineConfig } from "vitest/config";

// These give an engine every core, and more threads than cores is many times slower.
const EVERY_CORE = [
  "test/with-model/smollm2.test.ts",
  "test/engines/{llama,onnx}/engine.test.ts",
  "test/cli/{commands,offline}.test.ts",
];
const SLOW = [
  "test/with-model/**/*.test.ts",
  "test/engines/llama/vulkan.test.ts",
  "test/engines/llama/kernels/*.test.ts",
];
// Other quick tests share their modules, which saves loading them for each file. These replace some.
const MOCKING = ["test/base/hub.test.ts", "test/engines/llama/plans.test.ts", "test/store/import/streaming.test.ts"];

const common = { setupFiles: ["test/support/setup.ts"], testTimeout: 180_000, hookTimeout: 180_000 };
const project = (name, groupOrder, more) => ({ test: { ...common, name, sequence: { groupOrder }, ...more } });

export default defineConfig({
  test: {
    projects: [
      project("quick, mocking", 0, { include: MOCKING, maxWorkers: 2 }),
      project("quick", 1, {
        include: ["test/**/*.test.ts"],
        exclude: [...MOCKING, ...EVERY_CORE, ...SLOW],
        maxWorkers: 2,
        isolate: false,
      }),
      project("slow, alone", 2, { include: EVERY_CORE, fileParallelism: false }),
      project("slow, side by side", 3, { include: SLOW, exclude: EVERY_CORE, maxWorkers: 2 }),
    ],
  },
});
