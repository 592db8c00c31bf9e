import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll } from "vitest";
import { openLlamaEngine } from "../../../src/engines/llama/engine.js";
import { convertCheckpoint } from "../../../src/models/convert/convert.js";
import { writeCheckpoint } from "../../support/checkpoint.js";
import { engineContract } from "../contract.js";

let path: string;

beforeAll(async () => {
  const folder = mkdtempSync(join(tmpdir(), "docot-test-"));
  path = join(folder, "model.gguf");
  writeCheckpoint(folder);
  await convertCheckpoint(folder, "Q8_0", path);
  return () => rmSync(folder, { recursive: true });
}, 60_000);

engineContract("llama.cpp", () =>
  openLlamaEngine({ path, sha256: "" }, { gpu: "off", workers: 1, threads: 1, context: 256 }),
);
