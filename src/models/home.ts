import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** A path inside the one folder that holds all downloads and conversions. */
export function cachePath(...parts: string[]): string {
  const { DOCOT_HOME, XDG_CACHE_HOME } = process.env;
  return resolve(DOCOT_HOME || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "docot"), ...parts);
}
