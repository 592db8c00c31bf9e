import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { packageFile } from "../../../../src/base/installation.js";
import { openHardware } from "../../../../src/engines/llama/hardware.js";
import { flagsFor, variantsFor } from "../../../../src/engines/llama/kernels/compile.js";
import { VARIANTS } from "../../../../src/engines/local/native-config.js";
import { temporaryFolder } from "../../../support/folders.js";

const run = promisify(execFile);
const runnable = variantsFor(openHardware("cpu").cpuFeatures);
const WARNINGS = ["-Wall", "-Wextra", "-Werror"];
// A program at a random address can collide with the sanitiser's own memory.
const SANITISED = ["-O1", "-fsanitize=address", "-no-pie"];
// Activations have 16 bits for Q8_0 on AVX2, and otherwise 8.
const MOST_ERROR = { avx2: 1e-4, avx512: 0.015, amx: 0.015, k: 0.015, floats: 1e-5, attention: 2e-5 };

test.skipIf(runnable.length === 0).each(VARIANTS)("%s compiles with no warning", async (variant) => {
  const source = packageFile("src/engines/llama/kernels/kernels.c");
  const flags = [...flagsFor(variant), ...WARNINGS, "-c", source, "-o", join(temporaryFolder(), "kernels.o")];
  expect(await run("cc", flags)).toEqual({ stdout: "", stderr: "" });
});

test.for(VARIANTS)("%s agrees with plain loops, is exact, and stays within its memory", async (variant, { skip }) => {
  if (!runnable.includes(variant)) skip("this processor cannot run it");
  const program = join(temporaryFolder(), "reference");
  const source = packageFile("test/engines/llama/kernels/reference.c");
  await run("cc", [...flagsFor(variant), ...SANITISED, source, "-o", program, "-lm", "-pthread"]);
  const { stdout } = await run(program, { env: { ASAN_OPTIONS: "detect_leaks=0:use_sigaltstack=0" } });
  const cases = stdout.match(/.+/g).map((line) => JSON.parse(line));
  if (cases[0].refused) skip("this system does not allow it");
  expect(cases).toHaveLength(22);
  const isWrong = ({ kernel, error, exact }) => !exact || error > MOST_ERROR[kernel === "q8" ? variant : kernel];
  expect(cases.filter(isWrong)).toEqual([]);
});
