import { existsSync, mkdirSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packageFile } from "../../src/base/installation.js";
import { readReport, readTrials, run } from "../../src/index.js";
import { summaryText } from "../../src/report/formats.js";
import { docot } from "../support/command.js";
import { startFakeServer } from "../support/fake-server.js";
import { temporaryFolder } from "../support/folders.js";

const WHOLE_FOLDER = ["manifest.json", "metrics.jsonl", "report.html", "trials.jsonl"];
const lines = (text) => text.trimEnd().split("\n");
const contentsOf = (out) => ({
  report: readReport(out),
  trials: [...readTrials(out)],
  lines: lines(readFileSync(join(out, "trials.jsonl"), "utf8")).length,
  files: readdirSync(out).sort(),
});

/** A server, an empty folder, and what a run that nothing disturbs leaves. */
async function setting(items) {
  const server = await startFakeServer({ chunkSize: 100 });
  const spec = { models: [server.url], tasks: ["multiplication:2"], items };
  const whole = contentsOf((await run({ ...spec, out: temporaryFolder() })).folder);
  const out = temporaryFolder();
  const args = (folder = out) => [
    "run",
    "--model",
    server.url,
    "--task",
    "multiplication:2",
    "--items",
    `${items}`,
    "--out",
    folder,
  ];
  return { server, spec, whole, out, args };
}

test("from what kill -9 would leave at each change to the folder, the run finishes with no trial lost or doubled", async () => {
  const { spec, whole, out, args } = await setting(1);
  expect(whole.files).toEqual(WHOLE_FOLDER);
  const copies = temporaryFolder();
  const preload = `NODE_OPTIONS=-r ${packageFile("test/support/copy-at-changes.cjs")}`;
  const watched = await docot(args(), { through: ["env", `WATCHED=${out}`, `COPIES=${copies}`, preload] });
  expect(watched.status).toBe(0);

  const trialCounts = new Set();
  for (const folder of readdirSync(copies).map((change) => join(copies, change))) {
    const log = join(folder, "trials.jsonl");
    const before = existsSync(log) ? readFileSync(log, "utf8").replace(/[^\n]+$/, "") : "";
    trialCounts.add(before.split("\n").length - 1);
    // An empty lock is waited out, which the lock's own tests cover.
    if (existsSync(join(folder, ".lock"))) utimesSync(join(folder, ".lock"), 0, 0);
    await run({ ...spec, out: folder });
    expect(contentsOf(folder), folder).toEqual(whole);
    expect(readFileSync(log, "utf8").slice(0, before.length), folder).toBe(before);
  }
  // It was stopped before the first trial, and after each.
  expect(trialCounts.size).toBe(whole.lines + 1);
});

test("a full disk gets one line, and the run finishes once there is room", async () => {
  const { spec, whole, out, args } = await setting(3);
  for (const [kilobytes, file] of [
    [1, "manifest.json"],
    [9, "trials.jsonl"],
  ]) {
    const { status, stderr } = await docot(args(), {
      through: ["bash", "-c", `ulimit -f ${kilobytes}; exec "$@"`, "-"],
    });
    expect([status, lines(stderr).at(-1)]).toEqual([
      1,
      expect.stringMatching(`^error: Cannot write .*${file}.*resume`),
    ]);
  }
  await run({ ...spec, out });
  expect(contentsOf(out)).toEqual(whole);
});

test("SIGTERM stops a run that hangs, which kept a second process out, and leaves no stale page", async () => {
  const { server, spec, whole, out, args } = await setting(3);
  await run({ ...spec, items: 1, out });
  const hanging = new Promise((resolve) => {
    server.settings.fault = ({ isCheck }) => (isCheck ? undefined : (resolve() ?? "silence"));
  });
  let child = null;
  const first = docot(args(), { onStderr: (process) => (child = process) });
  await hanging;
  await expect(run({ ...spec, out })).rejects.toThrow(`Process ${child.pid}@`);
  child.kill("SIGTERM");
  expect(await first).toMatchObject({ status: 143, stderr: expect.stringMatching(/Stopped.*resume\.\n$/) });
  expect(readdirSync(out).sort()).toEqual(["manifest.json", "metrics.jsonl", "trials.jsonl"]);

  server.settings.fault = () => undefined;
  await run({ ...spec, out });
  expect(contentsOf(out)).toEqual(whole);
});

test("shards merge to the same text as one run, with status 3 while one is missing or a trial has failed", async () => {
  const { server, spec, whole, out, args } = await setting(3);
  const [first, second] = [temporaryFolder(), temporaryFolder()];
  server.settings.fault = ({ prompt }) =>
    prompt.includes("correct answer is") ? { status: 400, message: "no" } : undefined;
  const failing = await docot([...args(first), "--shard", "1/2"]);
  expect([failing.status, failing.stderr]).toEqual([
    3,
    expect.stringMatching(/shard 1\/2 alone[\s\S]*4 trials failed/),
  ]);
  const partial = await docot(["merge", first, "--out", out]);
  expect([partial.status, partial.stderr]).toEqual([3, expect.stringContaining("Shard 2 of 2 is missing.")]);

  server.settings.fault = () => undefined;
  await run({ ...spec, shard: "1/2", out: first });
  await run({ ...spec, shard: "2/2", out: second });
  const merged = await docot(["merge", first, second, "--out", out]);
  expect([merged.status, merged.stdout]).toEqual([0, summaryText(whole.report)]);
  expect(merged.stderr).toContain(`Report: ${join(out, "report.html")}`);
  expect(contentsOf(out)).toEqual({ ...whole, lines: 40 });
});

test("a page that cannot be written costs only a notice", async () => {
  const { spec, whole, out } = await setting(1);
  mkdirSync(join(out, "report.html"));
  const events = [];
  expect((await run({ ...spec, out }, { onEvent: (event) => events.push(event) })).report).toEqual(whole.report);
  expect(events.at(-1).message).toContain("the page was not written");
});
