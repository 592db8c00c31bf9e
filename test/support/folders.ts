import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";

/** A folder that lasts as long as the test. */
export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "docot-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function useEmptyCache() {
  const home = temporaryFolder();
  vi.stubEnv("DOCOT_HOME", home);
  onTestFinished(() => void vi.unstubAllEnvs());
  return home;
}
