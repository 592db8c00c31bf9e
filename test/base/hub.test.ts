import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { MissingOffline } from "../../src/base/download.js";
import { proxyFor } from "../../src/base/fetch.js";
import { download, hubFiles, hubSnapshot, isAtHand } from "../../src/base/hub/snapshot.js";
import { cachePath } from "../../src/base/installation.js";
import { temporaryFolder } from "../support/folders.js";
import { breakOff, COMMIT, digest, serveHub } from "../support/hub-server.js";

// The same number of tries, without the minute of waiting.
vi.mock("../../src/base/retry.js", async (original) => ({
  ...(await original<object>()),
  RETRY_POLICY: { attempts: 8, firstDelayMs: 1, longestDelayMs: 1 },
}));

const SMALL = { "a.json": Buffer.from("{}"), "b.bin": Buffer.alloc(5000, "b") };
const LARGE = { ...SMALL, "b.bin": Buffer.alloc(2 ** 24, "b") };
const REPO = { type: "dataset", name: "owner/repo" } as const;

const everything = (files) => files.map(({ path }) => path);
const fetchAll = (options = {}) => hubFiles(REPO, "main", everything, options);
const fetched = (requests) => requests.filter(({ url }) => url.includes("/resolve/")).map(({ file }) => file);

async function fetchModel(options = {}) {
  const snapshot = await hubSnapshot("owner/repo", "main", options);
  await download(snapshot, everything(snapshot.files), options);
  return snapshot.folder;
}

async function noticesOf(work) {
  const notices = [];
  await work({ onEvent: ({ message }) => message && notices.push(message) });
  return notices;
}

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

/** Lays files out as huggingface_hub does, and gives the repository's folder. */
function standardCacheWith(files) {
  vi.stubEnv("HF_HUB_CACHE", "");
  vi.stubEnv("HF_HOME", temporaryFolder());
  const root = join(process.env.HF_HOME, "hub", "models--owner--repo");
  for (const folder of ["blobs", "refs", `snapshots/${COMMIT}`]) mkdirSync(join(root, folder), { recursive: true });
  writeFileSync(join(root, "refs/main"), COMMIT);
  for (const [name, bytes] of Object.entries<Buffer>(files)) {
    const header = Buffer.from(`blob ${bytes.length}\0`);
    const blob = name.endsWith(".json") ? digest("sha1", header, bytes) : digest("sha256", bytes);
    writeFileSync(join(root, "blobs", blob), bytes);
    symlinkSync(`../../blobs/${blob}`, join(root, "snapshots", COMMIT, name));
  }
  return root;
}

test("a data set is listed over all pages and folders, and what is chosen is fetched once", async () => {
  const files = Object.fromEntries([..."0123456789"].map((n) => [`data/part ${n}.csv`, Buffer.from(n)]));
  const requests = await serveHub({ ...files, "../outside": Buffer.from("x") });
  const choose = vi.fn((listed) => everything(listed).slice(-1));
  const result = await hubFiles(REPO, "refs/convert/parquet", choose, {});
  expect(everything(choose.mock.calls[0][0])).toEqual(Object.keys(files));
  expect([result.commit, readFileSync(result.paths[0], "utf8")]).toEqual([COMMIT, "9"]);
  expect(requests[0].url).toBe("/api/datasets/owner/repo/revision/refs%2Fconvert%2Fparquet");
  expect(requests.at(-1).url).toBe(`/datasets/owner/repo/resolve/${COMMIT}/data/part%209.csv`);
  expect(await hubFiles(REPO, "refs/convert/parquet", choose, { offline: true })).toEqual(result);
});

test("a cache that an earlier docot wrote needs no network", async () => {
  const requests = await serveHub({});
  mkdirSync(cachePath("hub/owner/repo", COMMIT), { recursive: true });
  const files = [{ type: "file", path: "a.json", size: 2, oid: COMMIT }];
  writeFileSync(cachePath("hub/owner/repo/main.json"), JSON.stringify({ commit: COMMIT, files }));
  writeFileSync(cachePath("hub/owner/repo", COMMIT, "a.json"), "{}");
  expect([await fetchModel(), requests]).toEqual([cachePath("hub/owner/repo", COMMIT), []]);
});

test('the token of "hf auth login" is used, unless HF_TOKEN gives another', async () => {
  await serveHub(SMALL, { token: "hf_saved" });
  await expect(fetchAll()).rejects.toThrow('gated or private data set needs HF_TOKEN or "hf auth login"');
  vi.stubEnv("HF_TOKEN_PATH", "");
  vi.stubEnv("HF_HOME", temporaryFolder());
  writeFileSync(join(process.env.HF_HOME, "token"), "hf_saved\n");
  vi.stubEnv("HF_TOKEN", "hf_other");
  await expect(fetchAll()).rejects.toThrow("the token in HF_TOKEN is valid");
  vi.stubEnv("HF_TOKEN", "hf_two\nlines");
  await expect(fetchAll()).rejects.toThrow(/^HF_TOKEN holds more than a token\. Correct it/);
  vi.stubEnv("HF_TOKEN", "");
  expect((await fetchAll()).paths).toHaveLength(2);
});

test("the token goes to no other host, by a redirect or by a next page", async () => {
  const seen = [];
  const other = createServer(({ url, headers }, response) => {
    seen.push([url, headers.authorization]);
    response.end(url === "/page" ? "[]" : SMALL["b.bin"]);
  });
  const address = `http://${await listen(other)}`;
  await serveHub(SMALL, {
    intercept(response, url) {
      if (url.includes("/tree/")) response.setHeader("link", `<${address}/page>; rel="next"`);
      return url.endsWith("b.bin") && response.writeHead(302, { location: `${address}/blob` }).end();
    },
  });
  vi.stubEnv("HF_TOKEN", "hf_secret");
  await fetchAll();
  expect(seen).toEqual([
    ["/page", undefined],
    ["/blob", undefined],
  ]);
});

test("a busy hub is waited out, with one notice, and one that stays busy is given up", async () => {
  const statuses = [429, 503];
  const intercept = (response) => statuses.length > 0 && response.writeHead(statuses.shift()).end();
  const requests = await serveHub(SMALL, { intercept });
  expect(await noticesOf(fetchAll)).toEqual([expect.stringMatching(/HTTP 429\. Trying again in/)]);
  statuses.push(...Array(20).fill(500));
  requests.length = 0;
  await expect(fetchModel()).rejects.toThrow("HTTP 500");
  expect(requests).toHaveLength(8);
});

test.each([{ "retry-after": "55" }, { ratelimit: '"api";r=0;t=55' }])("%j sets the wait", async (headers) => {
  await serveHub(SMALL, { intercept: (response) => response.writeHead(429, headers).end() });
  const stop = new AbortController();
  const onEvent = ({ message }) => stop.abort(new Error(message));
  await expect(fetchAll({ signal: stop.signal, onEvent })).rejects.toThrow("Trying again in 55 s");
});

test("a download that gains no ground stops, and the next command goes on from there", async () => {
  let mended = false;
  const requests = await serveHub(SMALL, {
    send(response, bytes, from) {
      if (mended || bytes.length === 2) response.end(bytes);
      else if (from === 0) breakOff(response, bytes);
      else response.write("", () => response.destroy());
    },
  });
  await expect(fetchAll()).rejects.toThrow("goes on where it stopped");
  mended = true;
  expect(readFileSync((await fetchAll()).paths[1])).toEqual(SMALL["b.bin"]);
  expect(requests.at(-1).range).toBe("bytes=1000-");
});

test("a page that is no listing is refused, and not remembered", async () => {
  let portal = true;
  await serveHub(SMALL, { intercept: (response, url) => portal && url.includes("/tree/") && response.end("<html>") });
  await expect(fetchAll()).rejects.toThrow("makes no sense");
  portal = false;
  expect((await fetchAll()).paths).toHaveLength(2);
});

test("requests go through the proxy, with its password, unless NO_PROXY exempts the host", async () => {
  const requests = await serveHub(SMALL);
  const passwords = [];
  const proxy = createServer().on("connect", ({ headers }, socket) => {
    passwords.push(atob(headers["proxy-authorization"].replace("Basic ", "")));
    const hub = connect(Number(new URL(process.env.HF_ENDPOINT).port), "127.0.0.1");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    for (const end of [socket, hub]) end.on("error", () => end.destroy());
    socket.pipe(hub).pipe(socket);
  });
  for (const name of ["no_proxy", "NO_PROXY"]) vi.stubEnv(name, "");
  vi.stubEnv("http_proxy", `me:p%40ss@${await listen(proxy)}`);
  await fetchAll();
  expect(passwords).toEqual(requests.map(() => "me:p@ss"));

  passwords.length = 0;
  vi.stubEnv("NO_PROXY", "example.org, 127.0.0.1");
  await fetchModel();
  expect(passwords).toEqual([]);
});

test.each([
  ["", true],
  ["*", false],
  ["hub.example.org", false],
  ["localhost,Example.org", false],
  [".example.org", false],
  ["*.example.org:443", false],
  ["example.org:80", true],
  ["ample.org", true],
])("with NO_PROXY=%s, HTTPS_PROXY applies: %s", (exempt, applies) => {
  onTestFinished(() => void vi.unstubAllEnvs());
  const variables = { https_proxy: "", HTTPS_PROXY: "http://proxy:3128", no_proxy: "", NO_PROXY: exempt };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  expect(proxyFor(new URL("https://hub.example.org/a"))?.host).toBe(applies ? "proxy:3128" : undefined);
});

test("what the standard cache holds is not fetched again, unless it has been edited", async () => {
  const requests = await serveHub(LARGE);
  const snapshot = join(standardCacheWith(LARGE), "snapshots", COMMIT);
  writeFileSync(join(snapshot, "a.json"), "[]");
  expect(await noticesOf(fetchModel)).toEqual([expect.stringContaining("not an exact copy of owner/repo/a.json")]);
  const folder = await fetchModel();
  expect([fetched(requests), readFileSync(join(folder, "a.json"), "utf8")]).toEqual([["a.json"], "{}"]);
  expect(statSync(join(folder, "b.bin")).ino).toBe(statSync(join(snapshot, "b.bin")).ino);
});

test("a model in the standard cache alone works offline, and its partial listing is not remembered", async () => {
  const requests = await serveHub({ ...SMALL, "c.bin": Buffer.from("c") });
  await expect(fetchModel({ offline: true })).rejects.toThrow(MissingOffline);
  const root = standardCacheWith(SMALL);
  expect(isAtHand(await hubSnapshot("owner/repo", "main", { offline: true }), "b.bin")).toBe(true);
  const folder = await fetchModel({ offline: true });
  rmSync(root, { recursive: true });
  expect([readFileSync(join(folder, "b.bin")), requests]).toEqual([SMALL["b.bin"], []]);
  await fetchModel();
  expect(fetched(requests)).toEqual(["c.bin"]);
});

test("a large download is shared with the standard cache, if there is one", async () => {
  await serveHub(LARGE);
  await fetchAll();
  expect(existsSync(process.env.HF_HUB_CACHE)).toBe(false);
  const root = standardCacheWith({});
  const { ino } = statSync(join(await fetchModel(), "b.bin"));
  for (const path of [`blobs/${digest("sha256", LARGE["b.bin"])}`, `snapshots/${COMMIT}/b.bin`])
    expect(statSync(join(root, path)).ino).toBe(ino);
});
