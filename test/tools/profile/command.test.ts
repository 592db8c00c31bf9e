import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { parse } from "csv-parse/sync";
import { expect, test, vi } from "vitest";
import { realExport } from "../../engines/onnx/real-export.js";
import { writeCheckpoint } from "../../support/checkpoint.js";
import { docot } from "../../support/command.js";
import { startFakeServer } from "../../support/fake-server.js";
import { temporaryFolder, useCacheOfKernels } from "../../support/folders.js";

const ONE_THREAD = "--workers 1 --threads 1 --task addition:2 --items 1 --repeats 1 --max-tokens 4".split(" ");
const SERVED = "--task multiplication:2 --arms repeat --items 2 --repeats 1".split(" ");
const script = () => "2 * 2 = 4.\nAnswer: 4";

function expectLocalFigures({ cold, warm, noise, loadSeconds }) {
  const known = "prefillTokensPerSecond decodeTokensPerSecond ttftP95Seconds tpotP50Seconds occupancy".split(" ");
  for (const metric of known)
    expect(
      [cold[metric].min, warm[metric].min].every((value) => value > 0),
      metric,
    ).toBe(true);
  expect(warm.peakRamBytes.min).toBeGreaterThan(0);
  expect(warm.peakVramBytes).toBeNull();
  expect(warm.evaluatedTokens.median).toBeLessThan(cold.evaluatedTokens.median);
  expect(noise).toMatchObject({ reordered: { changed: 0 }, repeat: { changed: 0 } });
  expect(loadSeconds.n).toBe(1);
}

test("llama.cpp: a profile leaves only its chart, and a run uses what it saved", async () => {
  useCacheOfKernels();
  const [model, cwd, scratch] = [temporaryFolder(), temporaryFolder(), temporaryFolder()];
  writeCheckpoint(model);
  vi.stubEnv("TMPDIR", scratch);
  const axes =
    "--sequences 3 --batch-size 512,64 --flash-attention off --temperature 0.6 --top-p 0.9 --samples 2".split(" ");
  const output = "--save --format json --chart c.svg".split(" ");
  const bench = await docot(["bench", "--model", model, ...ONE_THREAD, ...axes, ...output], { cwd });
  expect(bench.status, bench.stderr).toBe(0);
  const { rows, engine, workload, savedTo } = JSON.parse(bench.stdout);
  expect(engine).toMatchObject({ engine: "llama.cpp", backend: "cpu" });
  expect(rows.map(({ label }) => label)).toEqual(["default", "batch-size 64"]);
  expect(rows[1].changed).toMatchObject({ answers: 0, replies: 0 });
  rows.forEach(expectLocalFigures);
  expect(rows[0].warm.hostShare.median).toBeGreaterThan(0);
  expect(rows[0].warm.hostShare.median).toBeLessThan(1);
  expect(workload).toMatchObject({ temperature: 0.6, topP: 0.9, samples: 2 });
  expect([...readdirSync(cwd), ...readdirSync(scratch)]).toEqual(["c.svg"]);
  expect(readFileSync(join(cwd, "c.svg"), "utf8")).toMatch(/^<svg.*batch-size 64.*best.*<\/svg>$/s);

  const run = await docot(["run", "--model", model, ..."--task addition:2 --items 1 --max-tokens 2".split(" ")], {
    cwd,
  });
  expect(run.stderr).toContain(savedTo);
  expect(run.stderr).toContain("workers 1, threads 1, sequences 3");
});

test("ONNX: passes and first tokens are timed", async ({ skip }) => {
  const model = `onnx:${realExport(skip)}`;
  const bench = await docot([
    "bench",
    "--model",
    model,
    ...ONE_THREAD,
    ..."--sequences 2 --arms repeat --format json".split(" "),
  ]);
  expect(bench.status, bench.stderr).toBe(0);
  const [row] = JSON.parse(bench.stdout).rows;
  expectLocalFigures(row);
  expect(row.warm.hostShare).toBeNull();
});

test("vLLM: each run has a cache of its own, and a concurrency that was not reached is not advised", async () => {
  const { url, requests } = await startFakeServer({ script });
  const bench = await docot([
    "bench",
    "--model",
    url,
    ...SERVED,
    ..."--concurrency 256,1 --save --format csv".split(" "),
  ]);
  expect(bench.status, bench.stderr).toBe(0);
  const lines = parse(bench.stdout, { columns: true });
  expect(
    lines.map(({ concurrency, phase, trials, reusedTokens, full }) =>
      [concurrency, phase, trials, reusedTokens, full].join(),
    ),
  ).toEqual(["256,cold,6,,false", "256,warm,6,,false", "1,cold,6,,true", "1,warm,6,,true"]);
  expect(bench.stderr).toMatch(/No setting is called best.*lower --concurrency/);
  expect(bench.stderr).not.toContain('Set "concurrency');
  const salts = requests.filter(({ prompt }) => /product of/.test(prompt)).map(({ body }) => body.cache_salt);
  expect(salts).not.toContain(undefined);
  expect(new Set(salts.filter((salt, index) => salts.indexOf(salt) !== index)).size).toBe(2);
});

test("the advice for a server names the concurrency", async () => {
  const { url } = await startFakeServer({ script: () => setTimeout(50).then(script) });
  const bench = await docot(["bench", "--model", url, ...SERVED, "--concurrency", "1"]);
  expect(bench.stdout).toContain('Set "concurrency: 1"');
});

test("llama-server: cold figures are unknown, and Ctrl-C prints what was measured", async () => {
  const { url, requests } = await startFakeServer({ profile: "llama-server", script });
  let sent = false;
  const onStderr = (child, text) => {
    if (!sent && /concurrency 8: .* trials\/s/.test(text)) sent = child.kill("SIGINT");
  };
  const bench = await docot(["bench", "--model", url, ...SERVED], { onStderr });
  expect(bench.status, bench.stderr).toBe(130);
  expect(bench.stdout).toMatch(/^2 warm /m);
  expect(bench.stdout).not.toMatch(/^\d cold /m);
  expect(bench.stdout).toMatch(/Not reached \(interrupted\):.* concurrency 1\./);
  // Two items to compare replies by, and two new ones for each warm round.
  const questions = requests.flatMap(({ prompt }) => prompt.match(/product of \d+ and \d+/g) ?? []);
  expect(new Set(questions).size).toBeGreaterThanOrEqual(6);
});

test("a chart that cannot be written is refused before any work", async () => {
  const { status, stderr } = await docot(["bench", "--model", "x", "--chart", join(temporaryFolder(), "no", "c.svg")]);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^error: --chart .* cannot be written\./)]);
});
