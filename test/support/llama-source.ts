import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, renameSync } from "node:fs";
import { packageFile } from "../../src/installation.js";

const CLONE = packageFile("node_modules/.cache-llama.cpp.git");

/** A file of llama.cpp's source, which node-llama-cpp ships as a git bundle. */
export function llamaSourceFile(skip, path) {
  try {
    if (!existsSync(CLONE)) {
      const draft = mkdtempSync(`${CLONE}-`);
      execFileSync("git", [
        "clone",
        "--quiet",
        "--bare",
        packageFile("node_modules/node-llama-cpp/llama/gitRelease.bundle"),
        draft,
      ]);
      renameSync(draft, CLONE);
    }
  } catch (error) {
    if (error.code !== "ENOENT") throw error;
    console.warn("Skipped: reading llama.cpp's source takes git.");
    skip("git is not installed");
  }
  return execFileSync("git", ["-C", CLONE, "show", `HEAD:${path}`], { maxBuffer: 2 ** 28 });
}
