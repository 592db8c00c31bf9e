import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { packageFile } from "../src/base/installation.js";
import { writeCheckpoint } from "./support/checkpoint.js";
import { temporaryFolder, useCacheOfKernels } from "./support/folders.js";

test("a program imports the built package by name, runs an experiment, and ends by itself", () => {
  useCacheOfKernels();
  const [model, out] = [temporaryFolder(), temporaryFolder()];
  writeCheckpoint(model);
  const spec = { models: [model], tasks: ["addition:2"], items: 2, arms: ["direct"], maxTokens: 4, out };
  const program = `
    import * as docot from "docot";
    const { report } = await docot.run(${JSON.stringify(spec)});
    console.log(Object.keys(docot).join(), report.cells[0].arms.direct.n);`;
  const output = execFileSync(process.execPath, ["--input-type=module", "-e", program], {
    cwd: packageFile("."),
    timeout: 50_000,
  });
  expect(output.toString()).toBe("DocotError,compare,findSteps,readReport,readTrials,run 2\n");
});
