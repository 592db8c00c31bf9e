import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll } from "vitest";
import { convertCheckpoint } from "../../src/engines/models/convert/convert.js";
import { writeCheckpoint } from "./checkpoint.js";

/** A random GGUF for a whole test file. Its path is set once the tests begin. */
export function tinyModel(checkpoint = {}) {
  const weights = { path: "", sha256: "" };
  beforeAll(async () => {
    const folder = mkdtempSync(join(tmpdir(), "docot-test-"));
    weights.path = join(folder, "model.gguf");
    writeCheckpoint(folder, checkpoint);
    await convertCheckpoint(folder, "Q8_0", weights.path);
    return () => rmSync(folder, { recursive: true });
  });
  return weights;
}
