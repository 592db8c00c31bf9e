import { appendFileSync, mkdirSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { datasetFile } from "../../../src/tasks/datasets/cache.js";
import { DATASETS } from "../../../src/tasks/datasets/datasets.js";
import { datasetItems } from "../../../src/tasks/datasets/items.js";
import { pullDataset } from "../../../src/tasks/datasets/pull.js";
import { datasetsFolder, serveDatasets, upstreamFile } from "../../support/datasets.js";
import { temporaryFile } from "../../support/files.js";
import { temporaryFolder, useEmptyCache } from "../../support/folders.js";
import { breakOff } from "../../support/hub-server.js";

const BOTH_COMMANDS = /"docot pull folio" with a network, or "docot pull folio --from FILE_OR_FOLDER"/;

async function noticesOf(name, options = {}) {
  const notices = [];
  await pullDataset(name, { ...options, onEvent: ({ message }) => notices.push(message) });
  return notices;
}

function expectCached(skip, name) {
  for (const { role, path } of DATASETS[name].files)
    expect(readFileSync(datasetFile(name, role)).equals(readFileSync(upstreamFile(skip, name, path)))).toBe(true);
}

test.for(Object.keys(DATASETS))("%s is downloaded once, with its licence and with no token", async (name, { skip }) => {
  const requests = await serveDatasets(skip);
  vi.stubEnv("HF_TOKEN", "secret");
  expect(datasetFile(name, "items")).toBeUndefined();
  for (const _ of [1, 2]) expect(await noticesOf(name)).toEqual([expect.stringContaining(DATASETS[name].licence)]);
  expect(requests.map(({ authorization }) => authorization)).toEqual(DATASETS[name].files.map(() => undefined));
  expectCached(skip, name);
});

test("a broken download goes on where it stopped", async ({ skip }) => {
  const requests = await serveDatasets(skip, (response, bytes, from) =>
    from ? response.end(bytes) : breakOff(response, bytes),
  );
  await pullDataset("folio");
  expect(requests.at(-1).range).toBe("bytes=1000-");
  expectCached(skip, "folio");
});

test("a download with the wrong checksum is never used", async ({ skip }) => {
  await serveDatasets(skip, (response, bytes) => response.end(bytes.fill(32, 10, 11)));
  await expect(datasetItems("folio", "items")).rejects.toThrow("wrong checksum");
  expect(datasetFile("folio", "items")).toBeUndefined();
});

test("only the file that is needed is fetched, and again if it was edited", async ({ skip }) => {
  const requests = await serveDatasets(skip);
  await datasetItems("gsm8k", "items");
  appendFileSync(datasetFile("gsm8k", "items"), '{"question": "q", "answer": 1}\n');
  expect(await datasetItems("gsm8k", "items")).toHaveLength(1319);
  expect(requests.map(({ file }) => file)).toEqual(["test.jsonl", "test.jsonl"]);
});

test("items and demonstrations can be fetched at once", async ({ skip }) => {
  await serveDatasets(skip);
  await Promise.all([datasetItems("gsm8k", "items"), datasetItems("gsm8k", "demonstrations")]);
  expectCached(skip, "gsm8k");
});

test("without a network, the error names both commands", async ({ skip }) => {
  const requests = await serveDatasets(skip, (response) => response.destroy());
  await expect(datasetItems("folio", "items")).rejects.toThrow(BOTH_COMMANDS);
  requests.length = 0;
  vi.stubEnv("HF_HUB_OFFLINE", "1");
  await expect(datasetItems("folio", "items")).rejects.toThrow(BOTH_COMMANDS);
  expect(requests).toEqual([]);
});

test.for(Object.keys(DATASETS))("%s is taken from a clone with CRLF line ends", async (name, { skip }) => {
  const from = temporaryFolder();
  for (const { path } of DATASETS[name].files) {
    const copy = join(from, "clone", path);
    mkdirSync(dirname(copy), { recursive: true });
    writeFileSync(copy, readFileSync(upstreamFile(skip, name, path), "utf8").replace(/\r?\n/g, "\r\n"));
  }
  useEmptyCache();
  await pullDataset(name, { from });
  expectCached(skip, name);
});

test("one file is taken alone, under any name, and what is missing is named", async ({ skip }) => {
  const from = temporaryFile("renamed", readFileSync(upstreamFile(skip, "gsm8k", "test.jsonl")));
  useEmptyCache();
  expect((await noticesOf("gsm8k", { from }))[1]).toMatch(/still lacks .*train.jsonl/);
  expect(datasetFile("gsm8k", "items")).toBeDefined();
  expect(await noticesOf("gsm8k", { from: join(datasetsFolder(skip), "gsm8k") })).toHaveLength(1);
});

test("a wrong place or name is refused", async () => {
  useEmptyCache();
  const from = temporaryFolder();
  symlinkSync(from, join(from, "loop"), "junction");
  await expect(pullDataset("logiqa", { from })).rejects.toThrow(/Found no test.txt in .*csitfun\/LogiQA2.0/);
  writeFileSync(join(from, "test.txt"), "");
  // Too large to read at all, and sparse, so it takes no room.
  truncateSync(join(from, "test.txt"), 2 ** 32);
  await expect(pullDataset("logiqa", { from })).rejects.toThrow("test.txt is not the pinned file");
  await expect(pullDataset("logiqa", { from: join(from, "none") })).rejects.toThrow("no file or folder");
  await expect(pullDataset("drop", { from })).rejects.toThrow("gsm8k, proofwriter, folio, logiqa");
});
