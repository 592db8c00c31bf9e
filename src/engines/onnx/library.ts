import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { DocotError } from "../../base/errors.js";
import { packageFile } from "../../base/installation.js";

const LIBRARY = "@huggingface/transformers";

/**
 * It loads nothing. The library is an optional dependency because ONNX Runtime's install script fetches CUDA files from
 * outside npm: where that fails, npm goes on without both.
 */
export function isOnnxInstalled(): boolean {
  try {
    return Boolean(createRequire(createRequire(import.meta.url).resolve(LIBRARY)).resolve("onnxruntime-node"));
  } catch {
    return false;
  }
}

export function requireOnnxInstalled(): void {
  if (isOnnxInstalled()) return;
  const version = JSON.parse(readFileSync(packageFile("package.json"), "utf8")).optionalDependencies[LIBRARY];
  throw new DocotError(
    `ONNX models need ${LIBRARY}, which is not installed.`,
    `Run this where you installed docot, with --global if you used that: npm install --ignore-scripts ${LIBRARY}@${version}`,
  );
}
