import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeCheckpoint } from "../../support/checkpoint.js";
import { docot } from "../../support/command.js";
import { temporaryFolder, useEmptyCache } from "../../support/folders.js";

test("a dry run converts and writes nothing, and counts only the trials that are left", async () => {
  const home = useEmptyCache();
  const cwd = temporaryFolder();
  writeCheckpoint(cwd);
  const run = (...flags) =>
    docot(["run", "--model", ".", "--task", "addition:2", "--max-tokens", "4", ...flags], { cwd });

  const { status, stdout } = await run("--dry-run");
  expect(status).toBe(0);
  expect(stdout).toMatch(/0-shot +500 +6,000 +6,000 +[\d,]+ +[\d,]+ +24,000 +\d+ s/);
  expect(stdout).toContain("change in accuracy: 0.020");
  expect([existsSync(join(cwd, "runs")), readdirSync(home)]).toEqual([false, []]);

  await run("--items", "3", "--arms", "gold");
  const later = await run("--dry-run", "--items", "10", "--arms", "gold", "--margin", "0.1");
  expect(later.stdout).toMatch(/0-shot +10 +30 +21 [\s\S]*speed of this folder's\s+earlier trials/);
  expect(later.stdout).toMatch(/dependence on the reasoning: .*under 0.1\) takes 51 items/);
  expect(later.stdout).not.toContain("dependence on the instruction");
});
