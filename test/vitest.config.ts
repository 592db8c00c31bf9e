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
// Other quick tests share a process, which saves loading the modules for each file.
const OWN_PROCESS = [
  // These replace modules.
  "test/{base/hub,engines/llama/plans,store/import/streaming}.test.ts",
  // These read huge texts, and V8 stops optimising patterns in a process that has compiled many.
  "test/{analysis/steps/wording,base/limits,run/spec/spec,store/import/exported,tasks/steps}.test.ts",
];

const common = { setupFiles: ["test/support/setup.ts"], testTimeout: 180_000, hookTimeout: 180_000 };
const project = (name, groupOrder, more) => ({ test: { ...common, name, sequence: { groupOrder }, ...more } });

export default defineConfig({
  test: {
    projects: [
      project("quick, own process", 0, { include: OWN_PROCESS, maxWorkers: 2 }),
      project("quick", 1, {
        include: ["test/**/*.test.ts"],
        exclude: [...OWN_PROCESS, ...EVERY_CORE, ...SLOW],
        maxWorkers: 2,
        isolate: false,
      }),
      project("slow, alone", 2, { include: EVERY_CORE, fileParallelism: false }),
      project("slow, side by side", 3, { include: SLOW, exclude: EVERY_CORE, maxWorkers: 2 }),
    ],
  },
});
