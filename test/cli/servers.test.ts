import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { docot } from "../support/command.js";
import { startFakeServer } from "../support/fake-server.js";
import { temporaryFolder } from "../support/folders.js";

const DESIGN = ["--task", "multiplication:2", "--items", "20", "--out", "run"];

test("a URL is a model, offline too; its key is never kept, and the run goes on at another address", async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("DOCOT_API_KEY", "sk-very-secret");
  const cwd = temporaryFolder();
  const [first, second] = [await startFakeServer({ key: "sk-very-secret" }), await startFakeServer()];
  const run = await docot(["run", "--offline", "--model", first.url, ...DESIGN], { cwd });
  expect([run.status, run.stdout]).toEqual([
    0,
    expect.stringMatching(/^tiny on multiplication:2[\s\S]*\(Bao et al\.\): causal-chain/),
  ]);
  const kept = readdirSync(join(cwd, "run")).map((file) => readFileSync(join(cwd, "run", file), "utf8"));
  expect([...kept, run.stdout, run.stderr].join()).not.toContain("very-secret");

  expect((await docot(["run", "--model", `${second.url}#org/tiny`, ...DESIGN, "--items", "21"], { cwd })).status).toBe(
    0,
  );
  expect(second.requests).toHaveLength(11);
});

test("an experiment file names servers, and a chat API needs --placement user", async () => {
  const cwd = temporaryFolder();
  const { url, requests } = await startFakeServer({ profile: "openai" });
  writeFileSync(join(cwd, "e.yaml"), `models:\n  - url: ${url}\n    name: api\n`);
  const refused = await docot(["run", "e.yaml", ...DESIGN], { cwd });
  expect([refused.status, refused.stderr, requests]).toEqual([1, expect.stringContaining("--placement user"), []]);
  expect((await docot(["run", "e.yaml", ...DESIGN, "--placement", "user"], { cwd })).stdout).toMatch(
    /^api on [\s\S]*causal-chain/,
  );
});

test("a server judges a run, and a dry run asks it for nothing", async () => {
  const cwd = temporaryFolder();
  const model = await startFakeServer();
  const dry = await docot(["run", "--model", model.url, ...DESIGN, "--dry-run"], { cwd });
  expect([dry.stdout, model.requests]).toEqual([expect.stringMatching(/ 240 .* unknown/), []]);
  await docot(["run", "--model", model.url, ...DESIGN, "--arms", "cot"], { cwd });
  const judge = await startFakeServer({ profile: "openai", script: () => "It is sound.\nVerdict: correct" });
  expect((await docot(["judge", "run", "--model", judge.url], { cwd })).stdout).toMatch(/judge tiny +20 /);
});

test("two servers of one name, a wrong name and a password in a URL are refused before any trial", async () => {
  const [one, other] = [await startFakeServer(), await startFakeServer()];
  const errorOf = async (...urls) =>
    (await docot(["run", ...urls.flatMap((url) => ["--model", url]), ...DESIGN], { cwd: temporaryFolder() })).stderr;
  expect(await errorOf(one.url, other.url)).toContain('Two servers both call their model "tiny"');
  expect(await errorOf(one.url, `${other.url}#huge`)).toContain('no model "huge"');
  expect(await errorOf(one.url.replace("//", "//me:hunter2@"))).toMatch(/^error: --model (?!.*hunter2).*DOCOT_API_KEY/);
  expect(one.requests).toEqual([]);
});
