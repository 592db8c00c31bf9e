import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "./folders.js";

/** A file that lasts as long as the test. */
export function temporaryFile(name, content) {
  const path = join(temporaryFolder(), name);
  writeFileSync(path, content);
  return path;
}
