// Whether a real model's replies change with the batch, the workers, the threads or a resume, and what a wide batch costs in memory.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { packageFile } from "../src/base/installation.js";
import { readTrials } from "../src/index.js";
import { check } from "./check.js";
import { measure } from "./measure.js";
import { runFlags } from "./peers/sides.js";

const MOST_MEGABYTES = 1500;

const text = (fallback: string) => ({ type: "string" as const, default: fallback });
const { values: flags } = parseArgs({
  options: { model: text("smollm2-135m-instruct"), items: text("16"), ways: text("narrow,workers,resumed,plain") },
});
const items = Number(flags.items);
const scratch = mkdtempSync(join(tmpdir(), "docot-exactness-"));

async function run(name: string, more: string[], count = items) {
  const out = join(scratch, name);
  const experiment = { model: flags.model, task: "addition:2", shots: 4, items: count, maxTokens: 128 };
  const given = [...runFlags(experiment), "--probabilities", ...more];
  const cost = await measure([packageFile("dist/cli/bin.cjs"), "run", ...given, "--out", out]);
  const replies = [...readTrials(out)].map((one) => [`${one.item} ${one.arm}`, `${one.logprob} ${one.reply}`] as const);
  return { ...cost, replies: new Map(replies) };
}

const WAYS: Record<string, () => ReturnType<typeof run>> = {
  // A cache this small sets jobs back, and is compacted often.
  narrow() {
    const config = join(scratch, "narrow.json");
    writeFileSync(config, JSON.stringify({ cacheTokens: 3072, batchSize: 128, sequences: 5 }));
    return run("narrow", ["--native-config", config, "--context", "1024"]);
  },
  workers: () => run("workers", ["--workers", "2", "--threads", "1"]),
  // The later items then meet another cache, and each other in another order.
  resumed: () => run("resumed", [], Math.ceil(items / 3)).then(() => run("resumed", [])),
  plain: () => run("plain", ["--plain"]),
};

try {
  const wide = await run("wide", ["--workers", "1", "--sequences", "128"]);
  check(
    wide.megabytes < MOST_MEGABYTES,
    `128 sequences take ${Math.round(wide.megabytes)} MB (under ${MOST_MEGABYTES})`,
  );
  for (const [name, way] of Object.entries(WAYS).filter(([name]) => flags.ways.split(",").includes(name))) {
    const { replies, seconds } = await way();
    const differing = [...wide.replies].filter(([trial, reply]) => replies.get(trial) !== reply).length;
    const times = `${seconds.toFixed(0)} s against ${wide.seconds.toFixed(0)} s`;
    check(
      differing === 0,
      `${name}: ${differing} of ${replies.size} replies or log-probabilities differ (none may); ${times}`,
    );
  }
} finally {
  rmSync(scratch, { recursive: true });
}
