import { createHash } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { basename, join, posix } from "node:path";
import { onTestFinished, vi } from "vitest";
import { cachePath } from "../../src/base/installation.js";
import { parseModelReference } from "../../src/engines/models/reference.js";
import { resolveWeights } from "../../src/engines/models/resolve.js";
import { temporaryFolder, useEmptyCache } from "./folders.js";

export const COMMIT = "c".repeat(40);
const PAGE = 4;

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
  return [...directories, ...entries].filter(({ path }) => !folder || posix.dirname(path) === folder);
}

/** Sends 1,000 bytes of a download, and hangs up once they are on disk. */
export async function breakOff(response, bytes) {
  response.write(bytes.subarray(0, 1000));
  const parts = () => readdirSync(cachePath(), { recursive: true }).filter((name) => name.endsWith(".part"));
  await vi.waitUntil(() => parts().some((name) => statSync(cachePath(name)).size === 1000), 60_000);
  response.destroy();
}

/**
 * A hub on loopback with the one repository owner/repo. `send` may spoil a download, `token` gates it, and `intercept`
 * may answer in its place.
 */
export async function serveHub(
  files,
  {
    send = (response, bytes, _from) => response.end(bytes),
    token = "",
    intercept = (_response, _url): unknown => false,
  } = {},
) {
  useEmptyCache();
  const requests = [];
  const server = createServer(({ url: target, headers }, response) => {
    const { pathname: url, searchParams: query, href } = new URL(target, `http://${headers.host}`);
    requests.push({ file: basename(url), range: headers.range, url, authorization: headers.authorization });
    if (intercept(response, url)) return;
    const path = decodeURIComponent(url.split(`${COMMIT}/`)[1] ?? ".");
    const hasAccess = !token || headers.authorization === `Bearer ${token}`;
    if (!url.includes("/owner/repo/")) return response.writeHead(404).end();
    if (url.includes("/revision/")) return response.end(JSON.stringify({ sha: COMMIT }));
    if (url.includes("/tree/")) {
      const entries = listing(files, query.get("recursive") === "true" ? undefined : path, hasAccess);
      const start = Number(query.get("cursor"));
      const next = `${href.replace(/&cursor=\d+/, "")}&cursor=${start + PAGE}`;
      if (start + PAGE < entries.length) response.setHeader("link", `<${next}>; rel="next"`);
      return response.end(JSON.stringify(entries.slice(start, start + PAGE)));
    }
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
