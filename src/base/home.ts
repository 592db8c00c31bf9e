import { homedir } from "node:os";
import { join, resolve } from "node:path";

export const defaultHome = () => join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "docot");

/** A path inside the one folder that holds all downloads and conversions. */
export function cachePath(...parts: string[]): string {
  return resolve(process.env.DOCOT_HOME || defaultHome(), ...parts);
}

export const expandHome = (path: string) => path.replace(/^~(?=$|[\\/])/, homedir());
