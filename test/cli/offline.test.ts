import { spawnSync } from "node:child_process";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { realExport } from "../engines/onnx/real-export.js";
import { writeCheckpoint } from "../support/checkpoint.js";
import { docot } from "../support/command.js";
import { serveDatasets } from "../support/datasets.js";
import { temporaryFolder, useCacheOfKernels } from "../support/folders.js";
import { filesWrittenBy, serveHub } from "../support/hub-server.js";

const NO_NETWORK = ["unshare", "--map-root-user", "--net"];

function withoutNetwork(skip) {
  if (spawnSync(NO_NETWORK[0], [...NO_NETWORK.slice(1), "true"]).status !== 0) {
    console.warn("Skipped: this machine does not let unshare make a network namespace.");
    skip("no network namespace can be made");
  }
  return NO_NETWORK;
}

test("what an experiment pulls runs from a moved cache, in a namespace with no network", async ({ skip }) => {
  const through = withoutNetwork(skip);
  await serveDatasets(skip);
  await serveHub(filesWrittenBy((folder) => writeCheckpoint(folder)));
  const cwd = temporaryFolder();
  writeFileSync(
    join(cwd, "e.yaml"),
    "model: hf:owner/repo\ntasks: [gsm8k]\nshots: 1\nitems: 2\nmax-tokens: 6\nout: run\n",
  );
  expect((await docot(["pull", "e.yaml"], { cwd })).stdout).toMatch(/Licence: MIT[\s\S]*Ready: gsm8k, repo/);

  renameSync(process.env.DOCOT_HOME, join(cwd, "moved"));
  vi.stubEnv("DOCOT_HOME", join(cwd, "moved"));
  const { status, stdout, stderr } = await docot(["run", "e.yaml"], { cwd, through });
  expect([status, stdout], stderr).toEqual([0, expect.stringContaining("repo on gsm8k, 1-shot: 2 items")]);
  expect(readFileSync(join(cwd, "run/trials.jsonl"), "utf8").trimEnd().split("\n")).toHaveLength(24);
});

test("an ONNX model runs in a namespace with no network", { timeout: 300_000 }, async ({ skip }) => {
  const design = [
    "--task",
    "addition:2",
    "--items",
    "1",
    "--arms",
    "direct,control",
    "--max-tokens",
    "12",
    "--out",
    "run",
  ];
  const options = { cwd: temporaryFolder(), through: withoutNetwork(skip) };
  const { status, stdout, stderr } = await docot(["run", "--model", `onnx:${realExport(skip)}`, ...design], options);
  expect([status, stdout], stderr).toEqual([0, expect.stringMatching(/0-shot: 1 items.*The model gets right/s)]);
});

test("--offline opens no connection", async () => {
  const requests = await serveHub({});
  const { status, stderr } = await docot(["run", "--offline", "--model", "hf:owner/repo", "--task", "addition:2"], {
    cwd: temporaryFolder(),
  });
  expect([status, stderr, requests]).toEqual([1, expect.stringContaining("docot pull hf:owner/repo"), []]);
});

test("doctor and models tell the machine and the cache", async () => {
  const home = useCacheOfKernels();
  const { stdout } = await docot(["doctor"]);
  for (const line of [/^backend +(cpu|cuda|vulkan|metal)$/m, /^GPU /m, /^cores +\d/m, /^memory +[\d.]+ GB free/m])
    expect(stdout).toMatch(line);
  expect(stdout).toContain(home);
  const { models } = JSON.parse((await docot(["models", "--format", "json"])).stdout);
  expect(models.filter(({ present }) => present)).toEqual([]);
  expect(models).toContainEqual(
    expect.objectContaining({ name: "smollm2-135m-base", stage: "base", fits: true, tested: true }),
  );
  expect(models).toContainEqual(expect.objectContaining({ name: "llama-2-70b-chat", gated: true, tested: false }));
});
