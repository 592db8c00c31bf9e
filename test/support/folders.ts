import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { cachePath } from "../../src/base/installation.js";

const KERNELS = cachePath("kernels");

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

/** Empty but for the kernels, which take seconds to compile. */
export function useCacheOfKernels() {
  const home = useEmptyCache();
  mkdirSync(KERNELS, { recursive: true });
  symlinkSync(KERNELS, join(home, "kernels"), "junction");
  return home;
}
