import { cpSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { MissingOffline } from "../../../src/base/download.js";
import { cachePath } from "../../../src/base/installation.js";
import { presence, roughParameters } from "../../../src/engines/models/listing.js";
import { parseModelReference } from "../../../src/engines/models/reference.js";
import { writeFamily } from "../../support/checkpoint-family.js";
import { temporaryFolder, useEmptyCache } from "../../support/folders.js";
import { filesWrittenBy, resolve, serveHub } from "../../support/hub-server.js";

const serveCheckpoint = () => serveHub(filesWrittenBy((folder) => writeFamily(folder, "zephyr")));
const presenceOf = (text) => presence(parseModelReference(text));
const filesUnder = (folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name));

function deleteSafetensors() {
  for (const file of filesUnder(cachePath())) if (file.endsWith(".safetensors")) rmSync(file);
}

test("a model is present once it is downloaded or converted, and asking opens no connection", async () => {
  const requests = await serveCheckpoint();
  expect([await presenceOf("hf:owner/repo"), requests]).toEqual([{ present: false }, []]);
  await roughParameters(parseModelReference("hf:owner/repo"), {});
  const listed = await presenceOf("hf:owner/repo");

  const bytes = statSync((await resolve("hf:owner/repo")).path).size;
  expect([listed.present, Math.abs(listed.bytes / bytes - 1) < 0.2]).toEqual([false, true]);
  requests.length = 0;
  expect((await presenceOf("hf:owner/repo:F16")).present).toBe(true);
  deleteSafetensors();
  expect(await presenceOf("hf:owner/repo")).toEqual({ present: true, bytes });
  expect([(await presenceOf("hf:owner/repo:F16")).present, requests]).toEqual([false, []]);
});

test("a checkpoint folder is present without being hashed", async () => {
  const home = useEmptyCache();
  const folder = temporaryFolder();
  writeFamily(folder, "qwen3");
  expect([(await presenceOf(folder)).present, readdirSync(home)]).toEqual([true, []]);
});

test("a copied cache works elsewhere, with no network, no safetensors and nothing written to it", async () => {
  const requests = await serveCheckpoint();
  const { sha256 } = await resolve("hf:owner/repo");
  const [original, copy, own] = [cachePath(), temporaryFolder(), temporaryFolder()];
  cpSync(original, copy, { recursive: true });
  rmSync(original, { recursive: true });
  vi.stubEnv("DOCOT_HOME", copy);
  vi.stubEnv("XDG_CACHE_HOME", own);
  deleteSafetensors();
  // Permissions do not stop root, but a file in a folder's place does.
  rmSync(join(copy, "hashes"), { recursive: true });
  writeFileSync(join(copy, "hashes"), "");
  const stamps = () => [copy, ...filesUnder(copy)].map((file) => [file, statSync(file).mtimeMs]);
  const before = stamps();
  requests.length = 0;

  expect((await resolve("hf:owner/repo", { offline: true })).sha256).toBe(sha256);
  await expect(resolve("hf:owner/repo:F16", { offline: true })).rejects.toThrow(MissingOffline);
  expect([stamps(), requests]).toEqual([before, []]);
  expect(readdirSync(join(own, "docot", "hashes"))).toHaveLength(1);
});
