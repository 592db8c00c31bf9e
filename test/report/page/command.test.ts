import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseHTML } from "linkedom";
import { expect, test } from "vitest";
import { writePage } from "../../../src/report/page/page.js";
import { readManifest, writeManifest } from "../../../src/store/manifest-file.js";
import { docot } from "../../support/command.js";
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
