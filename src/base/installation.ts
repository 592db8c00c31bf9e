import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** A file shipped with docot, by its path from the package's root. */
export function packageFile(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

export const DOCOT_VERSION: string = JSON.parse(readFileSync(packageFile("package.json"), "utf8")).version;

export const defaultHome = () => join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "docot");

/** A path inside the one folder that holds all downloads and conversions. */
export function cachePath(...parts: string[]): string {
  return resolve(process.env.DOCOT_HOME || defaultHome(), ...parts);
}

export const expandHome = (path: string) => path.replace(/^~(?=$|[\\/])/, homedir());
