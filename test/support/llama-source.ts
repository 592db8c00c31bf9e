import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { cloneLlamaCpp } from "./checkpoint-vocabularies.js";

/** Unpacks these paths of llama.cpp's source for a file's tests. The result gives the folder, or skips the test. */
export function useLlamaSource(paths) {
  const hasGit = spawnSync("git", ["--version"]).status === 0;
  let folder = "";
  beforeAll(() => {
    folder = mkdtempSync(join(tmpdir(), "docot-test-"));
    if (hasGit) cloneLlamaCpp(folder, paths);
  }, 120_000);
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return (skip) => {
    skip(!hasGit, "git is needed to unpack llama.cpp's source");
    return folder;
  };
}
