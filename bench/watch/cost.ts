// Whether a watcher slows down or grows. It gets fifty checkpoints of the planted DPO adapter, each once the one before
// is done. They differ in one bit pattern, so the model's own work is the same for all. Flags after -- go to `docot run`.
import { spawn } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { median } from "simple-statistics";
import { packageFile } from "../../src/base/installation.js";
import { ADAPTER_WEIGHTS } from "../../src/engines/models/adapter/config.js";
import { check } from "../check.js";
import { treeBytes, treeCpuSeconds } from "../measure.js";

const [CHECKPOINTS, MOST_GROWTH] = [50, 1.2];
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { items: { type: "string", default: "64" } },
});
const scratch = mkdtempSync(join(tmpdir(), "docot-watch-"));
const checkpointAt = (step: number) => join(scratch, "dpo", `checkpoint-${step}`);

/** As a Trainer does with save_total_limit=2. */
function save(step: number): void {
  cpSync(packageFile("models/planted/dpo/checkpoint-40"), checkpointAt(step), { recursive: true });
  const file = join(checkpointAt(step), ADAPTER_WEIGHTS);
  const weights = readFileSync(file);
  weights[weights.length - 2] = step;
  writeFileSync(file, weights);
  rmSync(checkpointAt(step - 2), { recursive: true, force: true });
}

const watcher = spawn(
  process.execPath,
  [
    ...[packageFile("dist/cli/bin.cjs"), "run", packageFile("models/planted/experiment.yaml"), "--watch"],
    ...["--model", "dpo", "--items", values.items, "--tensorboard", "board", "--out", "run", ...positionals],
  ],
  { cwd: scratch, stdio: ["ignore", "ignore", "pipe"] },
);
const costs: { seconds: number; megabytes: number }[] = [];
let [spent, said] = [0, ""];
save(1);
for await (const line of createInterface(watcher.stderr)) {
  said = line;
  if (!line.includes(": dependence on")) continue;
  const [total, bytes] = [treeCpuSeconds(watcher.pid as number), treeBytes(watcher.pid as number)];
  costs.push({ seconds: total - spent, megabytes: bytes / 1e6 });
  console.log(`checkpoint ${costs.length}: ${(total - spent).toFixed(2)} s of CPU, peak ${Math.round(bytes / 1e6)} MB`);
  spent = total;
  if (costs.length < CHECKPOINTS) save(costs.length + 1);
  else watcher.kill("SIGINT");
}
rmSync(scratch, { recursive: true });
if (costs.length < CHECKPOINTS) throw new Error(`The watcher ended early: ${said}`);

for (const kind of ["seconds", "megabytes"] as const) {
  const all = costs.map((cost) => cost[kind]);
  const ratio = (all.at(-1) as number) / (all[1] as number);
  const steadier = median(all.slice(-5)) / median(all.slice(1, 6));
  check(
    ratio <= MOST_GROWTH,
    `the fiftieth takes ${ratio.toFixed(2)} times the ${kind} of the second (by medians of five, ${steadier.toFixed(2)})`,
  );
}
