import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { OutOfMemory } from "../../../src/base/errors.js";
import { isRunning } from "../../../src/base/machine.js";
import { isolatedSession } from "../../../src/run/profile/isolated.js";
import { temporaryFolder } from "../../support/folders.js";

function sessionThat(onMessage) {
  const script = join(temporaryFolder(), "child.cjs");
  writeFileSync(script, `process.on("message", () => { ${onMessage} });`);
  return isolatedSession({}, script);
}

test("a process that dies gives its last words", async () => {
  const session = sessionThat(`console.error("loading\\nGGML_ASSERT(x) failed"); process.exit(7);`);
  await expect(session.load()).rejects.toThrow("The process ended with status 7: GGML_ASSERT(x) failed");
  await session.close();
});

test("a lack of memory is still told from other faults", async () => {
  const session = sessionThat(`process.send({ refusal: "Too big. Lower it.", outOfMemory: true });`);
  const error = await session.load().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(OutOfMemory);
  expect(error.message).toBe("Too big. Lower it.");
  await session.close();
});

test("a process that is stuck is ended", async () => {
  const stuck = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)";
  const session = sessionThat(`process.send({ value: process.pid }, () => ${stuck});`);
  const pid = await session.load();
  await session.close();
  expect(isRunning(pid)).toBe(false);
});
