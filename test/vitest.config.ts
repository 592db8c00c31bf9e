import { defineConfig } from "vitest/config";

const SLOW = [
  "test/with-model/**/*.test.ts",
  "test/engines/{llama,onnx}/engine.test.ts",
  "test/engines/llama/vulkan.test.ts",
  "test/engines/llama/kernels/*.test.ts",
  "test/cli/{commands,offline}.test.ts",
];
// Other quick tests share a process, which saves loading the modules for each file.
const OWN_PROCESS = [
  // These replace modules.
  "test/{base/hub,engines/llama/plans,store/import/streaming}.test.ts",
  // These read huge texts, and V8 stops optimising patterns in a process that has compiled many.
  "test/{analysis/steps/wording,base/limits,run/spec/spec,store/import/{exported,release},tasks/steps}.test.ts",
];

const common = { setupFiles: ["test/support/setup.ts"], testTimeout: 180_000, hookTimeout: 180_000, maxWorkers: 2 };
const project = (name, more) => ({ test: { ...common, name, ...more } });

export default defineConfig({
  test: {
    projects: [
      project("quick, own process", { include: OWN_PROCESS }),
      project("quick", { include: ["test/**/*.test.ts"], exclude: [...OWN_PROCESS, ...SLOW], isolate: false }),
      project("slow", { include: SLOW }),
    ],
  },
});
