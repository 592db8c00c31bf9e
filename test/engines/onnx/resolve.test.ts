import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, dirname, join, posix } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { parseOnnxReference } from "../../../src/engines/onnx/reference.js";
import { onnxSize, resolveOnnx } from "../../../src/engines/onnx/resolve.js";
import { temporaryFolder, useEmptyCache } from "../../support/folders.js";

const SETTINGS = { "config.json": "{}", "tokenizer.json": "{ }", "chat_template.jinja": "template" };
const FILES = {
  ...SETTINGS,
  "model.safetensors": "unwanted",
  "onnx/model.onnx": "graph",
  "onnx/model.onnx_data": "first",
  "onnx/model.onnx_data_1": "second",
  "onnx/model_quantized.onnx": "q8",
};

function folderWith(files) {
  const folder = temporaryFolder();
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** A model hub on loopback that holds FILES. Gives the list of the files that have been fetched. */
async function serveHub() {
  const fetched = [];
  const entries = Object.entries(FILES).map(([path, content]) => {
    const lfs = { oid: createHash("sha256").update(content).digest("hex") };
    return { type: "file", path, size: content.length, oid: "", lfs };
  });
  entries.push({ type: "directory", path: "onnx", size: 0, oid: "" });
  const server = createServer(({ url }, response) => {
    const [, action, path] = url.match(/(revision|tree|resolve)\/\w+\/?([^?]*)/);
    if (action === "revision") return response.end(JSON.stringify({ sha: "c".repeat(40) }));
    if (action === "tree")
      return response.end(JSON.stringify(entries.filter((entry) => posix.dirname(entry.path) === (path || "."))));
    fetched.push(path);
    response.end(FILES[path]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  vi.stubEnv("HF_ENDPOINT", `http://127.0.0.1:${server.address().port}`);
  vi.stubEnv("HF_HUB_OFFLINE", "");
  return fetched;
}

test("a reference has one name and source however it is written", () => {
  for (const text of ["owner/repo", "owner/repo@main:FP32"])
    expect(parseOnnxReference(text)).toMatchObject({ name: "repo:fp32", source: "onnx:owner/repo" });
  expect(parseOnnxReference("owner/repo@v2:q4")).toMatchObject({ name: "repo:q4", source: "onnx:owner/repo@v2:q4" });
  const folder = temporaryFolder();
  const expected = { name: `${basename(folder)}:q8`, source: `onnx:${folder}:q8` };
  expect(parseOnnxReference(`${folder}/:q8`)).toMatchObject(expected);

  expect(() => parseOnnxReference("owner/repo:q3")).toThrow("Use: fp32, fp16, q8");
  for (const text of ["", "nowhere", ":q8"]) expect(() => parseOnnxReference(text)).toThrow("There is no model");
});

test("a repository is sized without a download, fetched for one weight type, and then needs no network", async () => {
  useEmptyCache();
  const fetched = await serveHub();
  await expect(resolveOnnx("owner/repo", { offline: true })).rejects.toThrow("--offline");
  expect(await onnxSize(parseOnnxReference("owner/repo"))).toEqual({ bytes: 16, roughParameters: 4 });
  expect(fetched).toEqual([]);

  const resolved = await resolveOnnx("owner/repo");
  expect(fetched).toEqual(Object.keys(FILES).filter((path) => !/safetensors|quantized/.test(path)));
  expect(await resolveOnnx("owner/repo", { offline: true })).toEqual(resolved);
  expect(await resolveOnnx(folderWith(FILES))).toMatchObject({ sha256: resolved.sha256, subfolder: "onnx" });
});

test("the hash covers external data and the tokenizer", async () => {
  useEmptyCache();
  const top = { ...SETTINGS, "model.onnx": "\n\x08location\x12\x0fmodel.onnx.data...", "model.onnx.data": "weights" };
  const changes = [{}, { "model.onnx.data": "other" }, { "tokenizer.json": "other" }];
  const resolved = await Promise.all(changes.map((change) => resolveOnnx(folderWith({ ...top, ...change }))));
  expect(new Set(resolved.map(({ sha256 }) => sha256)).size).toBe(3);
  expect(resolved[0]).toMatchObject({ subfolder: "", weightBytes: 37 });

  const renamed = { ...SETTINGS, "model.onnx": "\n\x08location\x12\x05w.bin...", "w.bin": "weights" };
  await expect(resolveOnnx(folderWith(renamed))).rejects.toThrow("keeps weights in w.bin, which");
});

test("an export that lacks something says what, and what it has instead", async () => {
  await expect(resolveOnnx(`${folderWith(FILES)}:q4`)).rejects.toThrow(/no model_q4\.onnx.*one of: :fp32, :q8\.$/);
  await expect(resolveOnnx(folderWith(SETTINGS))).rejects.toThrow("optimum-cli export onnx");
  await expect(resolveOnnx(folderWith({ "model.onnx": "" }))).rejects.toThrow("has no config.json");
  await expect(resolveOnnx(join(folderWith(FILES), "onnx/model.onnx"))).rejects.toThrow("Give the export's folder");
});
