// Runs the 40 DPO steps of the planted training with a watcher beside it, and reads the result as TensorBoard does.
// --python needs bench/watch/requirements.txt. Flags after -- go to `docot run`.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { packageFile } from "../../src/base/installation.js";
import { readManifest } from "../../src/store/manifest-file.js";
import { check } from "../check.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { python: { type: "string", default: "python3" } },
});
const scratch = mkdtempSync(join(tmpdir(), "docot-watch-"));
const here = { cwd: scratch, stdio: "inherit" } as const;
cpSync(packageFile("models/planted/sft"), join(scratch, "sft"), { recursive: true });

const training = spawn(values.python, [packageFile("bench/planted/train.py"), ".", "--stages", "dpo"], here);
const trained = once(training, "exit").then(([status]) => ({ status, at: new Date().toISOString() }));
const watcher = spawn(
  process.execPath,
  [
    ...[packageFile("dist/cli/bin.cjs"), "run", packageFile("models/planted/experiment.yaml"), "--model", "dpo-steps"],
    ...["--items", "64", "--arms", "corrupt,bias", "--watch", "--pid", String(training.pid), "--tensorboard", "board"],
    ...["--require", "instruction<0.1", "--out", "run", ...positionals],
  ],
  here,
);
try {
  const [status] = await once(watcher, "exit");
  training.kill();
  const end = await trained;
  check(end.status === 0, "the training ran to its end");
  const meanwhile = readManifest(join(scratch, "run")).history.filter(({ startedAt }) => startedAt < end.at);
  check(meanwhile.length > 1, `${meanwhile.length} checkpoints had their turn while it ran`);
  check(status === 4, "--require 'instruction<0.1' is shown to fail");

  const where = ["board/run/dpo-steps", "sums.csv/0-shot/dependence_on_instruction"];
  const read = execFileSync(values.python, [packageFile("bench/watch/read_board.py"), ...where], { cwd: scratch });
  const curve: [step: number, size: number][] = JSON.parse(String(read));
  console.log(curve.map(([step, size]) => `step ${step}: ${size.toFixed(3)}`).join("\n"));
  check(curve.map(([step]) => step).join() === "4,8,12,16,20,24,28,32,36,40", "TensorBoard has every step, in order");
  const [first = 1, last = 0] = [curve[0]?.[1], curve.at(-1)?.[1]];
  check(first < 0.1 && last > 0.9, "the dependence on the instruction rises from under 10% to over 90%");
} finally {
  rmSync(scratch, { recursive: true });
}
