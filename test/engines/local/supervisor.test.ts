import { existsSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { OutOfMemory } from "../../../src/base/errors.js";
import { isRunning } from "../../../src/base/machine.js";
import { processMemory, totalMemory } from "../../../src/engines/local/process/memory.js";
import { openScripted } from "../../support/scripted-llama.js";

const CPU = { modelGib: 0.01 };

test.each([
  ["throw", "a bug in the worker"],
  ["abort", "SIGABRT: ggml.c:12: GGML_ASSERT(ok) failed"],
  ["kill", "killed by SIGKILL, as when the system runs out of memory"],
])("%s in a worker costs only the request in flight", async (fault, cause) => {
  const { ask, notices } = await openScripted(CPU);
  const [before, lost, after] = await Promise.all([ask(), ask(fault), ask()]);
  expect(lost).toEqual({ status: "failed", reason: `the model's process crashed (${cause})` });
  expect([isRunning(before.pid), isRunning(after.pid)]).toEqual([false, true]);
  expect(notices).toEqual([expect.stringContaining(`crashed (${cause}).`)]);
});

test("a process that keeps dying ends the run, but not one that works in between", async () => {
  const { ask, notices } = await openScripted(CPU);
  await Promise.all([ask("kill"), ask("kill"), ...Array.from({ length: 20 }, () => ask())]);
  for (let crash = 0; crash < 4; crash++) expect((await ask("abort")).status).toBe("failed");
  await expect(ask()).rejects.toThrow(/keeps crashing \(SIGABRT.*Finished trials are kept/);
  expect(notices).toHaveLength(5);
});

test("an abort while loading is one line, and not a lack of memory", async () => {
  const error = await openScripted({ ...CPU, onLoad: "abort" }).catch((error) => error);
  expect(error.message).toMatch(/^llama.cpp cannot load .*: SIGABRT: ggml.c:12: GGML_ASSERT\(ok\) failed\. Check that/);
  expect(error).not.toBeInstanceOf(OutOfMemory);
});

test("a process ignores the terminal's signals, sends no telemetry, and is closed in a call that never returns", async () => {
  const { ask, engine, notices } = await openScripted(CPU);
  const { pid, noTelemetry } = await ask();
  expect(noTelemetry).toBe("1");
  for (const signal of ["SIGINT", "SIGTERM"]) process.kill(pid, signal);
  expect((await ask("?", 5000)).pid).toBe(pid);
  expect(engine.usage.generatedTokens).toBe(5001);

  const hanging = expect(ask("hang")).rejects.toThrow("closed");
  await engine.memory();
  await engine.memory();
  await engine.close();
  await hanging;
  expect([isRunning(pid), notices]).toEqual([false, []]);
});

test("a run can be stopped while its model loads", async () => {
  const stop = new AbortController();
  const onPath = (path) =>
    vi.waitUntil(() => existsSync(`${path}.stalled`), { timeout: 60_000 }).finally(() => stop.abort());
  const opening = openScripted({ ...CPU, onLoad: "stall" }, {}, { signal: stop.signal, onPath });
  await expect(opening).rejects.toMatchObject({ name: "AbortError" });
});

test("weights that several workers and processes map count once", () => {
  const region = (inode, rss, anonymous) =>
    `7f00-7fff r--s 00000000 fe:00 ${inode}   /a b\nRss: ${rss} kB\nAnonymous: ${anonymous} kB\n`;
  const files = {
    "/proc/self/smaps": region(7, 100, 0) + region(7, 100, 0) + region(0, 30, 30),
    "/proc/self/status": "VmHWM:\t 250 kB\nVmRSS:\t 230 kB\n",
  };
  const memory = processMemory((path) => files[path]);
  expect(totalMemory(memory, [memory, memory])).toBe(1024 * (30 + 2 * 50 + 100));
});
