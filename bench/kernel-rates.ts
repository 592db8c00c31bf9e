// Prints each kernel's rate on one core as a share of that core's peak, for every variant that this processor can run.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packageFile } from "../src/base/installation.js";
import { openHardware } from "../src/engines/llama/hardware.js";
import { flagsFor, variantsFor } from "../src/engines/llama/kernels/compile.js";

const scratch = mkdtempSync(join(tmpdir(), "docot-rates-"));
try {
  for (const variant of variantsFor(openHardware("cpu").cpuFeatures)) {
    const program = join(scratch, variant);
    execFileSync("cc", [...flagsFor(variant), packageFile("bench/kernel-rates.c"), "-o", program, "-lm", "-pthread"]);
    console.log(`\n| ${variant} | Billions of operations a second | Peak | Share |\n|---|---|---|---|`);
    execFileSync(program, { stdio: "inherit" });
  }
} finally {
  rmSync(scratch, { recursive: true });
}
