import { expect, onTestFinished, test, vi } from "vitest";
import { ProgressDisplay } from "../../src/cli/progress.js";
import { temporaryFolder } from "../support/folders.js";
import { runScripted, scriptedModel } from "../support/scripted.js";

function shown(isTTY) {
  const written = [];
  const stream = { isTTY, columns: 100, write: (text) => written.push(text) };
  let now = 0;
  const display = new ProgressDisplay(stream, () => now);
  for (const [seconds, done] of [
    [0, 0],
    [1, 1],
    [20, 25],
    [80, 100],
  ]) {
    now = seconds * 1000;
    display.show({ type: "progress", label: "run", unit: "trials", done, total: 100, tokens: seconds * 50 });
  }
  return written.join("");
}

test("away from a terminal, progress is a few plain lines", () => {
  expect(shown(false)).toBe(
    "run: 0/100 trials\nrun: 25/100 trials, 50 tokens/s, 60 s left\nrun: 100/100 trials, 50 tokens/s, took 80 s\n",
  );
});

test.each(["trials", "tokens"])("the first few %s give no time left", (unit) => {
  const written = [];
  let now = 0;
  const display = new ProgressDisplay({ write: (text) => written.push(text) }, () => now);
  for (const done of [0, 1]) {
    now += 540_000;
    display.show({ type: "progress", label: "run", unit, done, total: 384 });
  }
  expect(written.at(-1)).toMatch(/^run: 1\b.* (trials|tokens)\n$/);
});

test("a run that stops when settled shows each edge's interval", () => {
  const written = [];
  const edges = [
    { edge: "reasoning", items: 16, interval: [0.255, 1], settled: "present" },
    { edge: "instruction", items: 40, interval: [-0.3, 0.171] },
  ];
  const display = new ProgressDisplay({ write: (text) => written.push(text) });
  display.show({ type: "progress", label: "run", unit: "trials", done: 350, total: 4000, edges });
  expect(written).toEqual(["run: 350 trials, reasoning 25-100% present, instruction 0-18%\n"]);
});

test("on a terminal it is a bar", () => {
  expect(shown(true)).toContain(`${"█".repeat(24)} 100/100 trials, 50 tokens/s`);
});

test("tokens are counted while the first reply is still being written, and no longer once the run ends", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const usage = { evaluatedTokens: 0, reusedTokens: 0, generatedTokens: 0 };
  function slowly() {
    usage.generatedTokens += 70;
    vi.advanceTimersByTime(5000);
    return "Answer: 4";
  }
  const events = [];
  const onEvent = (event) => event.unit === "trials" && events.push(event);
  await runScripted(
    [scriptedModel("a", slowly, { engine: { usage } })],
    { out: temporaryFolder(), items: 1 },
    { onEvent },
  );
  expect(events.slice(0, 2)).toMatchObject([
    { done: 0, tokens: 0 },
    { done: 0, tokens: 70 },
  ]);
  expect(vi.getTimerCount()).toBe(0);
});
