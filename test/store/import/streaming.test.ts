import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { readTrials } from "../../../src/index.js";
import { importRun } from "../../../src/store/import/import.js";
import { docot } from "../../support/command.js";
import { temporaryFolder } from "../../support/folders.js";

// Here a line may have 1 MB. The built command keeps the real limit.
vi.mock("../../../src/base/limits.js", async (original) => {
  const limits = await original<{ LIMITS: object }>();
  return { ...limits, LIMITS: { ...limits.LIMITS, lineBytes: 1e6 } };
});

const line = (item, reply = "1") =>
  `${JSON.stringify({ model: "m", task: "t", shots: 0, item, arm: "cot", prompt: "q", reply, gold: "1" })}\n`;
const lines = (count) => Array.from({ length: count }, (_, item) => line(item)).join("");

function given(content) {
  const folder = temporaryFolder();
  const [path, out] = [join(folder, "t.jsonl"), join(folder, "out")];
  writeFileSync(path, content);
  return { folder, path, out };
}

test("a large import shows its progress to the end, and leaves only the run's files", async () => {
  const { path, out } = given(lines(5000));
  const events = [];
  await importRun([path], out, { onEvent: (event) => events.push(event) });
  expect([events[0].done, events.at(-1)]).toMatchObject([1, { label: `Importing ${path}`, done: 5000, total: 5000 }]);
  expect(readdirSync(out).sort()).toEqual(["manifest.json", "trials.jsonl"]);
});

test.skipIf(process.platform === "win32")("Ctrl-C leaves nothing behind", async () => {
  const { folder, path, out } = given(lines(50_000));
  const onStderr = (child, text) => text.includes("Importing") && !child.killed && child.kill("SIGINT");
  const { status, stderr } = await docot(["import", path, "--out", out], { onStderr });
  expect([status, stderr, readdirSync(folder)]).toEqual([130, expect.stringContaining("Stopped."), ["t.jsonl"]]);
});

test.each(["utf8", "utf16le"] as const)("a line past the limit is refused, in %s", async (encoding) => {
  const { path, out } = given(Buffer.from(`\ufeff${line(0)}${line(1, "€".repeat(4e5))}`, encoding));
  await expect(importRun([path], out)).rejects.toThrow("t.jsonl, line 2, is longer than the limit of 1 MB");
});

test("another encoding is named and read, though the first lines do not show it", async () => {
  const { path, out } = given(Buffer.from(line(0) + line(1, "un café, déjà") + line(2), "latin1"));
  const notices = [];
  await importRun([path], out, { onEvent: ({ message }) => notices.push(message) });
  expect([...readTrials(out)].map(({ reply }) => reply)).toEqual(["1", "un café, déjà", "1"]);
  expect(notices).toEqual([expect.stringContaining("is not UTF-8")]);
});

test.skipIf(!existsSync("/dev/full"))("an export to a full disk names the cause", async () => {
  const { path, out } = given(lines(2));
  await importRun([path], out);
  const { status, stderr } = await docot(["export", out], { through: ["sh", "-c", '"$@" > /dev/full', "sh"] });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^error: Cannot write the output.*ENOSPC.*\n$/)]);
});
