import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { packageFile } from "../../../src/base/installation.js";
import { writeCheckpoint } from "../../support/checkpoint.js";
import { temporaryFile } from "../../support/files.js";
import { temporaryFolder, useCacheOfKernels } from "../../support/folders.js";

/** The native addons that any thread of a Node process loads. */
async function addonsLoadedBy(...args) {
  const folder = temporaryFolder();
  const spy = temporaryFile(
    "spy.cjs",
    `const { dlopen } = process;
    process.dlopen = (module, path, ...rest) => {
      require("node:fs").writeFileSync(require("node:path").join(${JSON.stringify(folder)}, require("node:path").basename(path)), "");
      return dlopen(module, path, ...rest);
    };`,
  );
  const env = { ...process.env, NODE_OPTIONS: `--require ${JSON.stringify(spy)}` };
  await promisify(execFile)(process.execPath, args, { env });
  return readdirSync(folder).join();
}

const DOCOT = packageFile("dist/cli/bin.cjs");

test("--help and a run on llama.cpp never load ONNX Runtime", async () => {
  useCacheOfKernels();
  const model = temporaryFolder();
  writeCheckpoint(model);
  expect(await addonsLoadedBy(DOCOT, "--help")).not.toContain("onnx");

  const design = "--task addition:2 --items 1 --arms direct --max-tokens 2 --workers 1 --threads 1 --gpu off";
  const loaded = await addonsLoadedBy(
    DOCOT,
    "run",
    "--model",
    model,
    ...design.split(" "),
    "--out",
    join(model, "run"),
  );
  expect(loaded).toContain("llama");
  expect(loaded).not.toContain("onnx");
});

test("of the ONNX engine, only a worker loads it", async () => {
  expect(await addonsLoadedBy(packageFile("dist/engines/onnx/engine.js"))).not.toContain("onnx");
  expect(await addonsLoadedBy(packageFile("dist/engines/onnx/worker.js"))).toContain("onnx");
});
