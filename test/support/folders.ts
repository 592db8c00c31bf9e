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
  // The user's own Hugging Face cache and token stay out of it.
  vi.stubEnv("HF_HUB_CACHE", join(home, "no-standard-cache"));
  vi.stubEnv("HF_TOKEN_PATH", join(home, "no-token"));
  onTestFinished(() => void vi.unstubAllEnvs());
  return home;
}
