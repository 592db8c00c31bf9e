import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { readIfPresent } from "../../../src/base/machine.js";
import { openTokenizer } from "../../../src/engines/llama/addon.js";
import { openLlamaEngine } from "../../../src/engines/llama/engine.js";
import { openRuntime } from "../../../src/engines/llama/runtime.js";
import { docot } from "../../support/command.js";
import { temporaryFolder, useEmptyCache } from "../../support/folders.js";
import { tinyModel } from "../../support/tiny-model.js";

const weights = tinyModel();

const statusOf = (pid) => readIfPresent(`/proc/${pid}/status`) ?? "";
const isAlive = (pid) => /^State:\t[^Z]/m.test(statusOf(pid));
const hostOf = (parent) =>
  Number(
    readdirSync("/proc").find(
      (pid) =>
        statusOf(pid).includes(`PPid:\t${parent}\n`) && readIfPresent(`/proc/${pid}/cmdline`)?.includes("host/main.js"),
    ),
  );
const scratchOf = (pid) =>
  ["/dev/shm", tmpdir()]
    .flatMap((folder) => readdirSync(folder))
    .filter((name) => name.startsWith(`docot-states-${pid}-`));

const SETTINGS = { gpu: "off", workers: 1, threads: 1, sequences: 2, context: 512 };

describe.runIf(process.platform === "linux")("llama.cpp's host", () => {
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
    const host = hostOf(process.pid);
    expect(readFileSync(`/proc/${host}/limits`, "utf8")).toMatch(/core file size +0 +0/);
    expect((await engine.memory()).ramBytes).toBeGreaterThan(2 ** 26);

    const abortOnce = vi.fn().mockImplementationOnce(() => process.kill(host, "SIGABRT"));
    const disturbed = await askAll(abortOnce);
    const failed = disturbed.filter(({ status }) => status === "failed");
    expect(failed.length).toBeLessThanOrEqual(SETTINGS.sequences);
    expect(undisturbed).toEqual(expect.arrayContaining(disturbed.filter((result) => !failed.includes(result))));
    expect(await askAll()).toEqual(undisturbed);
    expect(notices).toEqual([expect.stringContaining("crashed (SIGABRT)")]);
    await engine.close();
    expect(scratchOf(process.pid)).toEqual([]);
  });

  test("dies with a parent that is killed, and takes the state files along", async () => {
    useEmptyCache();
    let found: { parent: number; host: number; scratch: string[] };
    const flags = "--task addition:2 --items 1000 --workers 1 --threads 1 --gpu off".split(" ");
    await docot(["run", "--model", weights.path, ...flags], {
      cwd: temporaryFolder(),
      onStderr(child, text) {
        if (found || !text.includes("backend cpu")) return;
        found = { parent: child.pid, host: hostOf(child.pid), scratch: scratchOf(child.pid) };
        child.kill("SIGKILL");
      },
    });
    expect(found).toMatchObject({ host: expect.toSatisfy(Number.isInteger), scratch: [expect.any(String)] });
    await vi.waitUntil(() => !isAlive(found.host), { timeout: 60_000 });
    expect(scratchOf(found.parent)).toEqual([]);
  });
});

test("the main process's tokenizer agrees with the library's", async () => {
  const { llama, loadModel } = await openRuntime("cpu");
  onTestFinished(() => llama.dispose());
  const model = await loadModel({ modelPath: weights.path, vocabOnly: true });
  const addon = process.report.getReport().sharedObjects.find((file) => file.endsWith("llama-addon.node"));
  const { tokenize, dispose } = await openTokenizer(addon, weights.path);
  onTestFinished(dispose);
  for (const text of ["", " the end.\n", "<|im_start|>é😀 12<|im_end|>"])
    for (const control of [true, false]) expect(tokenize(text, control)).toEqual(model.tokenize(text, control));
});

test("a truncated file gets llama.cpp's reason in one line", async () => {
  const cut = join(temporaryFolder(), "cut.gguf");
  writeFileSync(cut, readFileSync(weights.path).subarray(0, -5000));
  await expect(openLlamaEngine({ path: cut, sha256: "" }, SETTINGS)).rejects.toThrow(
    /^llama.cpp cannot load .*cut.gguf: .*not within the file bounds.*whole GGUF of a language model\.$/,
  );
});
