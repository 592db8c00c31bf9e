import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { DocotError } from "../../../src/base/errors.js";
import { reals, text, texts, whole, writeGguf } from "../../../src/engines/models/convert/gguf-writer.js";
import { checkGguf } from "../../../src/engines/models/gguf-check.js";
import { temporaryFolder } from "../../support/folders.js";

async function smallGguf() {
  const path = join(temporaryFolder(), "small.gguf");
  const metadata = { name: text("small"), layers: whole(2), tokens: texts(["a", "bé", ""]), scores: reals([1, 2, 3]) };
  const tensors = [
    { name: "norm", shape: [24], type: "F32", data: () => [Buffer.alloc(96)] },
    { name: "matrix", shape: [16, 32], type: "Q8_0", data: () => [Buffer.alloc(16 * 34)] },
  ];
  await writeGguf(path, { metadata, tensors, quant: "Q8_0" }, {});
  return { path, bytes: readFileSync(path) };
}

test("a GGUF passes whole, and is refused if it is cut at any byte", async () => {
  const { path, bytes } = await smallGguf();
  checkGguf(path);
  fc.assert(
    fc.property(fc.nat(bytes.length - 1), (length) => {
      writeFileSync(path, bytes.subarray(0, length));
      expect(() => checkGguf(path)).toThrow(/small.gguf is truncated/);
    }),
    { examples: [[0], [bytes.length - 1]] },
  );
});

test("a header with any byte changed is passed on or refused, and never breaks the check", async () => {
  const { path, bytes } = await smallGguf();
  fc.assert(
    fc.property(fc.nat(350), fc.nat(255), (at, value) => {
      writeFileSync(path, Buffer.from(bytes).fill(value, at, at + 1));
      try {
        checkGguf(path);
      } catch (error) {
        expect(error).toBeInstanceOf(DocotError);
      }
    }),
    { numRuns: 300 },
  );
});
