import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { packageFile } from "../../src/base/installation.js";
import { acquireLock, settleLock } from "../../src/base/lock.js";
import { newHolderText } from "../../src/base/lock-holder.js";
import { run } from "../../src/index.js";
import { TrialLog } from "../../src/store/trial-log.js";
import { temporaryFolder } from "../support/folders.js";

const ELSEWHERE = "41@node7@another-boot@100@token";
const NO_SUCH_PID = 2 ** 22 + 1;
const ours = (change) => change(newHolderText().split("@")).join("@");
const DEAD = ours((parts) => parts.with(0, NO_SUCH_PID));

function lockedFolder(text, secondsOld = 0) {
  const folder = temporaryFolder();
  writeFileSync(join(folder, ".lock"), text);
  const time = Date.now() / 1000 - secondsOld;
  utimesSync(join(folder, ".lock"), time, time);
  return folder;
}

test.each([
  ["a process that has ended", DEAD, 0],
  ["a process whose id another has now", ours((parts) => parts.with(0, process.ppid).with(3, "0")), 60],
  ["a job on another host that has gone silent", ELSEWHERE, 60],
  ["a process killed while it made the lock", "", 3],
])("the lock of %s is taken over", (_, text, age) => {
  const folder = lockedFolder(text, age);
  acquireLock(folder)();
  expect(readdirSync(folder)).toEqual([]);
});

test.each([
  ["a job on another host", ELSEWHERE, 0],
  ["a container with this host's name", ours((parts) => parts.with(0, NO_SUCH_PID).with(2, "other")), 0],
])("the lock of %s stands", (_, text, age) => {
  const folder = lockedFolder(text, age);
  expect(() => acquireLock(folder)).toThrow(/^Process \d+@[^@]* is writing to/);
  expect(readFileSync(join(folder, ".lock"), "utf8")).toBe(text);
});

test("a file in the folder's place is left for the run to explain", async () => {
  const spec = { models: ["smollm2-135m"], tasks: ["addition:2"], out: packageFile("LICENSE"), offline: true };
  await expect(run(spec)).rejects.toThrow('Give another "out"');
});

test("a process killed in the middle of a takeover is no obstacle", () => {
  const folder = lockedFolder(DEAD);
  writeFileSync(join(folder, ".lock.takeover"), DEAD);
  acquireLock(folder)();
  expect(readdirSync(folder)).toEqual([]);
});

test("a lock from another host is watched until it beats or has been silent for too long", async () => {
  const [dying, living] = [lockedFolder(ELSEWHERE, 29.7), lockedFolder(ELSEWHERE, 1)];
  const settled = Promise.all([settleLock(dying), settleLock(living)]);
  writeFileSync(join(living, ".lock"), ELSEWHERE);
  await settled;
  acquireLock(dying)();
  expect(() => acquireLock(living)).toThrow("is writing to");
  await expect(settleLock(living, { signal: AbortSignal.abort(new Error("enough")) })).rejects.toThrow("enough");
});

test("a holder beats, and stops writing once it has lost the lock", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const folder = temporaryFolder();
  const file = join(folder, ".lock");
  const release = acquireLock(folder);
  const log = new TrialLog(folder, "append");
  utimesSync(file, 0, 0);
  vi.advanceTimersByTime(3000);
  expect(statSync(file).mtimeMs).toBeGreaterThan(0);

  writeFileSync(file, ELSEWHERE);
  vi.setSystemTime(Date.now() + 60_000);
  expect(() => log.append({ model: "m" })).toThrow("no longer holds the lock");
  log.close();
  release();
  expect([existsSync(file), readFileSync(join(folder, "trials.jsonl"), "utf8")]).toEqual([true, ""]);
});

test("of the processes that race for a dead lock, exactly one gets it", async () => {
  const program = `
    import { createInterface } from "node:readline";
    import { acquireLock } from "${pathToFileURL(packageFile("dist/base/lock.js"))}";
    for await (const folder of createInterface({ input: process.stdin })) {
      try { acquireLock(folder); console.log("won"); } catch (error) { console.log(error.name); }
    }`;
  const racers = Array.from({ length: 3 }, () => spawn(process.execPath, ["--input-type=module", "-e", program]));
  onTestFinished(() => Promise.all(racers.map((racer) => racer.kill() && once(racer, "close"))));
  const answers = racers.map(({ stdout }) => createInterface({ input: stdout })[Symbol.asyncIterator]());
  for (let round = 0; round < 200; round++) {
    const folder = lockedFolder(DEAD);
    for (const { stdin } of racers) stdin.write(`${folder}\n`);
    const said = await Promise.all(answers.map(async (lines) => (await lines.next()).value));
    expect(said.sort()).toEqual(["DocotError", "DocotError", "won"]);
  }
});
