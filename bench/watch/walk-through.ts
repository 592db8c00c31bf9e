// Runs the lines of docs/comparing-checkpoints.md that start a watcher beside a TRL script and load its results into
// pandas, as they are printed. The `python` on the PATH needs bench/watch/requirements.txt.
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packageFile } from "../../src/base/installation.js";
import { check } from "../check.js";

const doc = readFileSync(packageFile("docs/comparing-checkpoints.md"), "utf8");
const section = doc.slice(doc.indexOf("follow a training as it runs"));
const block = (language: string) => section.match(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "s"))?.[1] ?? "exit(1)";

const scratch = mkdtempSync(join(tmpdir(), "docot-watch-"));
try {
  copyFileSync(packageFile("bench/watch/train.py"), join(scratch, "train.py"));
  copyFileSync(packageFile("models/planted/sums.csv"), join(scratch, "sums.csv"));
  const planted = readFileSync(packageFile("models/planted/experiment.yaml"), "utf8");
  writeFileSync(join(scratch, "stages.yaml"), `${planted}items: 4\narms: [bias]\nworkers: 1\nthreads: 1\n`);
  const docot = `docot() { "${process.execPath}" "${packageFile("dist/cli/bin.cjs")}" "$@"; }\n`;
  const { status } = spawnSync("bash", ["-c", docot + block("sh")], { cwd: scratch, stdio: "inherit" });
  check(status === 4 || status === 5, "the watcher ends with the training, and 4 items do not show its rule to hold");

  const loaded = spawnSync("python", ["-c", block("python")], { cwd: scratch, encoding: "utf8" });
  console.log(loaded.stdout + loaded.stderr);
  check(/^4 +-?\d.*\n6 +-?\d/m.test(loaded.stdout), "pandas has a size for each of the last two steps");
} finally {
  rmSync(scratch, { recursive: true });
}
