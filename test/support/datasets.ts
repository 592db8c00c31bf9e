import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { DATASETS } from "../../src/tasks/datasets/datasets.js";
import { pullDataset } from "../../src/tasks/datasets/pull.js";
import { variableOrSkip } from "./environment.js";
import { useEmptyCache } from "./folders.js";

export const datasetsFolder = (skip) =>
  join(variableOrSkip(skip, "DOCOT_TEST_DATA", "a folder that holds the data sets' upstream files in data/"), "data");

export const upstreamFile = (skip, name, path) =>
  join(datasetsFolder(skip), name === "logiqa" ? "logiqa2" : name, basename(path));

/** Gives the test a cache of its own that holds the data sets, and forbids downloads. */
export async function useDatasets(skip, names = Object.keys(DATASETS)) {
  const from = datasetsFolder(skip);
  const home = useEmptyCache();
  vi.stubEnv("HF_HUB_OFFLINE", "1");
  for (const name of names) await pullDataset(name, { from });
  return home;
}

/** Upstream, on loopback, and an empty cache. `send` may spoil a download. */
export async function serveDatasets(skip, send = (response, bytes, _from) => response.end(bytes)) {
  const paths = new Map(
    Object.entries(DATASETS).flatMap(([name, { repository, commit, files }]) =>
      files.map(({ path }) => [`/${repository}/${commit}/${path}`, upstreamFile(skip, name, path)]),
    ),
  );
  useEmptyCache();
  const requests = [];
  const server = createServer(({ url, headers }, response) => {
    requests.push({ file: basename(url), range: headers.range, authorization: headers.authorization });
    if (!paths.has(url)) return response.writeHead(404).end();
    const from = Number(headers.range?.match(/\d+/) ?? 0);
    send(response.writeHead(from ? 206 : 200), readFileSync(paths.get(url)).subarray(from), from);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  vi.stubEnv("DOCOT_DATA_ENDPOINT", `http://127.0.0.1:${server.address().port}/`);
  vi.stubEnv("HF_HUB_OFFLINE", "");
  return requests;
}
