import { existsSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { convertCheckpoint } from "../../src/engines/models/convert/convert.js";
import { writeCheckpoint } from "../support/checkpoint.js";
import { docot } from "../support/command.js";
import { temporaryFolder, useCacheOfKernels } from "../support/folders.js";

/** A working folder that holds a checkpoint with random weights. */
function workspace() {
  useCacheOfKernels();
  const cwd = temporaryFolder();
  writeCheckpoint(cwd);
  return cwd;
}

const RUN = ["run", "--model", ".", "--task", "addition:2", "--max-tokens", "12"];
const lines = (text) => text.trimEnd().split("\n");

test("run, report and export agree, from a file and flags, over models, tasks and shots", async () => {
  const cwd = workspace();
  writeFileSync(
    join(cwd, "e.yaml"),
    "models: ['.', '.:f16']\ntask: addition:9\nitems: 2\nmax-tokens: 8\nout: results\n",
  );
  const run = await docot(["run", "e.yaml", "--task", "addition:2", "--task", "multiplication:2", "--shots", "0,1"], {
    cwd,
  });
  expect(run.status, run.stderr).toBe(0);
  expect(run.stderr).toMatch(/24\/24 trials, \d+ tokens\/s/);
  const tables = (await docot(["report", "results"], { cwd })).stdout;
  const findings = tables.replace(/\n +/g, " ").match(/^The answer [^.]*\./gm);
  expect(findings).toHaveLength(8);
  const headlineIn = (text) => text.replace(/\s+/g, " ").match(/A dependence on the \w+ is neither .*?:F16\./g);
  expect(headlineIn(run.stdout)).toHaveLength(2);
  expect(headlineIn(run.stdout)).toEqual(headlineIn(tables));
  expect([tables, run.stdout].map((text) => text.includes("Does reasoning help?"))).toEqual([true, false]);

  const { cells } = JSON.parse((await docot(["report", "results", "--format", "json"], { cwd })).stdout);
  expect(cells.map(({ task, shots, items }) => `${task} ${shots} ${items}`)).toEqual(
    Array(2).fill(["addition:2 0 2", "addition:2 1 2", "multiplication:2 0 2", "multiplication:2 1 2"]).flat(),
  );
  const trials = lines((await docot(["export", "results", "--format", "jsonl"], { cwd })).stdout).map((line) =>
    JSON.parse(line),
  );
  expect(trials).toHaveLength(192);
  expect(Object.keys(trials[0])).toEqual(
    expect.arrayContaining("model task shots item arm prompt reply answer gold correct outcome".split(" ")),
  );
});

test("after SIGINT or SIGKILL the same command finishes the run", async () => {
  const cwd = workspace();
  const args = [...RUN, "--items", "30", "--out"];
  await docot([...args, "whole"], { cwd });
  const whole = (await docot(["export", "whole"], { cwd })).stdout;
  for (const [signal, status] of Object.entries({ SIGINT: 130, SIGKILL: null })) {
    const log = join(cwd, signal, "trials.jsonl");
    const onStderr = async (child, text) => {
      if (!text.endsWith(" 0/360 trials\n")) return;
      await vi.waitUntil(() => statSync(log).size > 20_000, { timeout: 30_000, interval: 5 });
      child.kill(signal);
    };
    expect((await docot([...args, signal], { cwd, onStderr })).status, signal).toBe(status);
    expect((await docot([...args, signal, "--sequences", "3"], { cwd })).stderr).toContain("trials are already done");
    expect(lines(readFileSync(log, "utf8"))).toHaveLength(360);
    expect((await docot(["export", signal], { cwd })).stdout).toBe(whole);
  }
});

test("a prompt too long for the context is skipped with its reason", async () => {
  const { status, stdout } = await docot([...RUN, "--items", "2", "--context", "256"], { cwd: workspace() });
  expect(status).toBe(0);
  expect(stdout).toMatch(/Left out \(8\): the prompt is longer [^.]* --context/);
  expect(stdout).toContain("Accuracy test (Bao et al.): untested");
});

test.each([
  [["run"], "--model must be given"],
  [[...RUN, "--items", "0"], "--items must be a whole number"],
  [[...RUN, "--shots", "2,x"], "--shots must be a whole number"],
  [[...RUN, "--arms", "gold,corupt"], 'not "corupt" (did you mean "corrupt"?)'],
  [[...RUN, "--task", "sums"], 'no task "sums"'],
  [[...RUN, "--model", "missing.gguf"], 'no model "missing.gguf"'],
  [[...RUN, "--itmes", "3"], "(Did you mean --items?)"],
  [["run", "missing.yaml"], "missing.yaml"],
  [["report", "."], "not a run folder"],
])("%j gets one line and leaves nothing behind", async (args, message) => {
  const cwd = temporaryFolder();
  const { status, stdout, stderr } = await docot(args, { cwd });
  expect([status, stdout, lines(stderr)]).toEqual([1, "", [expect.stringContaining(message)]]);
  expect(existsSync(join(cwd, "runs"))).toBe(false);
});

test("a GGUF that is cut short gets one line", async () => {
  const cwd = workspace();
  const file = join(cwd, "cut.gguf");
  await convertCheckpoint(cwd, "Q8_0", file);
  truncateSync(file, statSync(file).size - 5000);
  const { status, stdout, stderr } = await docot(["run", "--model", file, "--task", "addition:2"], { cwd });
  expect([status, stdout, lines(stderr)]).toEqual([1, "", [expect.stringContaining("whole GGUF")]]);
});
