import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { readTrials } from "../../dist/index.js";
import { withEngine } from "../../dist/run/with-engine.js";
import { drive } from "./drive.js";
import { openServer } from "./server.js";

const TREATED_AT_A_TIME = 10;

/** Times `work` on an empty run folder, and reads its trials afterwards. */
async function timed(spec, work) {
  const out = mkdtempSync(join(tmpdir(), "docot-peers-"));
  try {
    const start = performance.now();
    const usage = await work({ ...spec, out });
    const seconds = (performance.now() - start) / 1000;
    const trials = [...readTrials(out)];
    const lost = trials.find(({ reply, prompt }) => reply === null && prompt !== null);
    if (lost) throw new Error(`The ${lost.arm} trial of item ${lost.item} has no reply: ${lost.reason}.`);
    return { seconds, ...usage, trials };
  } finally {
    rmSync(out, { recursive: true });
  }
}

export const docot = (spec, round) =>
  timed(spec, async (spec) => {
    const script = fileURLToPath(new URL("docot-process.js", import.meta.url));
    const { stdout } = await promisify(execFile)(process.execPath, [script, JSON.stringify({ spec, round })]);
    return JSON.parse(stdout);
  });

const served = (machine, setting, spec, round, stages, signal) =>
  timed(spec, (spec) =>
    withEngine(
      () => openServer(machine, setting, signal),
      undefined,
      async (engine) => {
        await drive(spec, round, engine, stages?.(engine));
        return engine.usage;
      },
    ),
  );

/** As the paper's scripts drive a server. Only `cot` goes one request at a time. */
export const armByArm = (machine, { flash }, spec, round) =>
  served(
    machine,
    { slots: TREATED_AT_A_TIME, flash },
    spec,
    round,
    (engine) => (plan) =>
      plan.arms.map((arm) => [
        { ...plan, arms: [arm] },
        { ...engine, capacity: arm.name === "cot" ? 1 : TREATED_AT_A_TIME },
      ]),
  );

/** As many items under way as there are slots. When an item's `cot` ends, its other arms are sent together. */
export const itemByItem = (machine, setting, spec, round, signal) =>
  served(machine, setting, spec, round, undefined, signal);
