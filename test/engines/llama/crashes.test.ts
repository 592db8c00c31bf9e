import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { readIfPresent } from "../../../src/base/machine.js";
import { openLlamaEngine } from "../../../src/engines/llama/engine.js";
import { docot } from "../../support/command.js";
import { temporaryFolder, useCacheOfKernels } from "../../support/folders.js";
import { tinyModel } from "../../support/tiny-model.js";

const weights = tinyModel();

const statusOf = (pid) => readIfPresent(`/proc/${pid}/status`) ?? "";
const isAlive = (pid) => /^State:\t[^Z]/m.test(statusOf(pid));
const childOf = (parent) =>
  Number(
    readdirSync("/proc").find(
      (pid) =>
        statusOf(pid).includes(`PPid:\t${parent}\n`) &&
        readIfPresent(`/proc/${pid}/cmdline`)?.includes("process/child.js"),
    ),
  );

const SETTINGS = { gpu: "off", workers: 1, threads: 1, sequences: 2, context: 512 };

describe.runIf(process.platform === "linux")("llama.cpp's process", () => {
  test("aborts with no core dump, and its successor gives the same replies", async () => {
    const notices = [];
    const engine = await openLlamaEngine(weights, SETTINGS, {
      onEvent: ({ message }) => notices.push(message),
    });
    onTestFinished(() => engine.close());
    const head = "Answer each question that follows. ".repeat(3);
    const askAll = (onFirstToken = undefined) =>
      Promise.all(
        [..."abcdefgh"].map((group) =>
          engine.complete(
            { prompt: { before: "", message: head + group, after: "", prefill: "" }, maxTokens: 100, stop: [] },
            { group, prefixEnd: head.length, onFirstToken },
          ),
        ),
      );
    const undisturbed = await askAll();
    const model = childOf(process.pid);
    expect(readFileSync(`/proc/${model}/limits`, "utf8")).toMatch(/core file size +0 +0/);
    expect((await engine.memory()).ramBytes).toBeGreaterThan(2 ** 26);

    const abortOnce = vi.fn().mockImplementationOnce(() => process.kill(model, "SIGABRT"));
    const disturbed = await askAll(abortOnce);
    const failed = disturbed.filter(({ status }) => status === "failed");
    expect(failed.length).toBeLessThanOrEqual(SETTINGS.sequences);
    expect(undisturbed).toEqual(expect.arrayContaining(disturbed.filter((result) => !failed.includes(result))));
    expect(await askAll()).toEqual(undisturbed);
    expect(notices).toEqual([expect.stringContaining("crashed (SIGABRT)")]);
  });

  test("dies with a parent that is killed", async () => {
    useCacheOfKernels();
    let found: { model: number };
    const flags = "--task addition:2 --items 1000 --workers 1 --threads 1 --gpu off".split(" ");
    await docot(["run", "--model", weights.path, ...flags], {
      cwd: temporaryFolder(),
      onStderr(child, text) {
        if (found || !text.includes("backend cpu")) return;
        found = { model: childOf(child.pid) };
        child.kill("SIGKILL");
      },
    });
    expect(found).toMatchObject({ model: expect.toSatisfy(Number.isInteger) });
    await vi.waitUntil(() => !isAlive(found.model), { timeout: 60_000 });
  });
});

test("a truncated file gets llama.cpp's reason in one line", async () => {
  const cut = join(temporaryFolder(), "cut.gguf");
  writeFileSync(cut, readFileSync(weights.path).subarray(0, -5000));
  await expect(openLlamaEngine({ path: cut, sha256: "" }, SETTINGS)).rejects.toThrow(
    /^llama.cpp cannot load .*cut.gguf: .*not within the file bounds.*whole GGUF of a language model\.$/,
  );
});
