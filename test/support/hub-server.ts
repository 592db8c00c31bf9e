import { createHash } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, join, posix } from "node:path";
import { onTestFinished, vi } from "vitest";
import { parseModelReference } from "../../src/engines/models/reference.js";
import { resolveWeights } from "../../src/engines/models/resolve.js";
import { temporaryFolder, useEmptyCache } from "./folders.js";

const COMMIT = "c".repeat(40);

export const resolve = (text, options = {}) => resolveWeights(parseModelReference(text), options);
export const digest = (algorithm, ...parts) => createHash(algorithm).update(Buffer.concat(parts)).digest("hex");

export function filesWrittenBy(write) {
  const folder = temporaryFolder();
  write(folder);
  return Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]));
}

function listing(files, folder, hasAccess) {
  const entries = Object.entries(files).map(([path, bytes]) => ({
    type: "file",
    path,
    size: bytes.length,
    oid: digest("sha1", Buffer.from(`blob ${bytes.length}\0`), bytes),
    lfs: path.endsWith(".json") ? undefined : { oid: hasAccess ? digest("sha256", bytes) : "*".repeat(64) },
  }));
  const subfolders = new Set(entries.map(({ path }) => posix.dirname(path)).filter((path) => path !== "."));
  const directories = [...subfolders].map((path) => ({ type: "directory", path, size: 0, oid: COMMIT }));
  return [...directories, ...entries].filter(({ path }) => posix.dirname(path) === folder);
}

/** A model hub on loopback with the one repository owner/repo. `send` may spoil a download, and `token` gates it. */
export async function serveHub(files, { send = (response, bytes, _from) => response.end(bytes), token = "" } = {}) {
  useEmptyCache();
  const requests = [];
  const server = createServer(({ url, headers }, response) => {
    requests.push({ file: basename(url), range: headers.range });
    const path = url.split(`${COMMIT}/`)[1] ?? ".";
    const hasAccess = !token || headers.authorization === `Bearer ${token}`;
    if (!url.includes("/owner/repo/")) return response.writeHead(404).end();
    if (url.includes("/revision/")) return response.end(JSON.stringify({ sha: COMMIT }));
    if (url.includes("/tree/")) return response.end(JSON.stringify(listing(files, path, hasAccess)));
    if (!hasAccess) return response.writeHead(401).end();
    const from = Number(headers.range?.match(/\d+/) ?? 0);
    send(response.writeHead(from ? 206 : 200), files[path].subarray(from), from);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  vi.stubEnv("HF_ENDPOINT", `http://127.0.0.1:${server.address().port}`);
  vi.stubEnv("HF_HUB_OFFLINE", "");
  vi.stubEnv("HF_TOKEN", "");
  return requests;
}
