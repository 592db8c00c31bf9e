import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseHTML } from "linkedom";
import { expect, onTestFinished, test, vi } from "vitest";
import { readReport } from "../../../src/index.js";
import { writePage } from "../../../src/report/page/page.js";
import { cellCommands } from "../../../src/report/page/repeat.js";
import { readManifest, writeManifest } from "../../../src/store/manifest-file.js";
import { docot } from "../../support/command.js";
import { startFakeServer } from "../../support/fake-server.js";
import { temporaryFolder } from "../../support/folders.js";
import { importRows, rowsOf } from "../../support/imported.js";

test("--format html prints the page under the margin asked for, and --plots writes the plots", async () => {
  const cwd = temporaryFolder();
  const { status, stdout } = await docot(
    ["report", join(process.cwd(), "test/store/format-1"), "--format", "html", "--margin", "0.2", "--plots", "a/b"],
    { cwd },
  );
  expect([status, stdout]).toEqual([
    0,
    expect.stringMatching(/^<!doctype html>[\s\S]*default-src[\s\S]*margin of 20%[\s\S]*<\/html>\n$/),
  ]);
  expect(readdirSync(join(cwd, "a/b"))).toEqual(
    ["changes", "direct-vs-cot", "effects", "graph", "reasoning-checker"].map(
      (kind) => `smollm2-135m-instruct-on-addition-2-2-shot.${kind}.svg`,
    ),
  );
});

test("the page's experiment file and command repeat the run, and hold no key", async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("DOCOT_API_KEY", "sk-very-secret");
  const cwd = temporaryFolder();
  const { url } = await startFakeServer({ key: "sk-very-secret" });
  const design =
    "--task multiplication:2 --items 3 --seed 7 --shots 1 --max-tokens 200 --arms corrupt,bias --margin 0.1";
  await docot(["run", "--model", url, ...design.split(" "), "--out", "run"], { cwd });
  const html = readFileSync((await writePage(join(cwd, "run"))).path, "utf8");
  expect(html).not.toContain("very-secret");
  expect(html).toMatch(/12 scored trials in \d+ s/);
  const text = (kind) => parseHTML(html).document.querySelector(`[data-repeat=${kind}]`).textContent;
  writeFileSync(join(cwd, "experiment.yaml"), text("file"));
  expect((await docot(text("command").split(" ").slice(1), { cwd })).status).toBe(0);
  expect(readReport(join(cwd, "runs/repeat"))).toEqual(readReport(join(cwd, "run")));
});

test("each cell's command pins its model's source, quoted for a shell", () => {
  const models = [{ name: "m", source: "/it's here/$m.gguf" }];
  const cells = [{ model: "m", task: "addition:2", shots: 2, arms: { cot: 9, control: 4, mine: 4 } }];
  expect(cellCommands({ models, cells })).toEqual([
    "docot run experiment.yaml --out runs/repeat --model '/it'\\''s here/$m.gguf' --task addition:2 --shots 2 --items 9 --arms cot,control",
  ]);
});

test("a page that cannot be written gets one line, and leaves nothing behind", async () => {
  const folder = await importRows(rowsOf(1, { cot: () => 1 }));
  const page = join(folder, "report.html");
  rmSync(page, { force: true });
  mkdirSync(page);
  const before = readdirSync(folder);
  await expect(writePage(folder)).rejects.toThrow(/^Cannot write .*report\.html: .*The trials are safe/);
  expect(readdirSync(folder)).toEqual(before);
  await expect(writePage(join(folder, "none"))).rejects.toThrow("is not a run folder");
});

test("a shard's page says that it is only a part, and its experiment file asks for the whole", async () => {
  const folder = temporaryFolder();
  cpSync("test/store/format-1", folder, { recursive: true });
  const manifest = readManifest(folder);
  writeManifest(folder, { ...manifest, spec: { ...manifest.spec, shard: "1/2" } });
  const { document } = parseHTML(readFileSync((await writePage(folder)).path, "utf8"));
  expect(document.querySelector("#overview .warnings").textContent).toContain("only shard 1/2");
  expect(document.querySelector("[data-repeat=file]").textContent).not.toContain("shard");
});
