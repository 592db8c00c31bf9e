// The peak memory of `docot import` and `docot merge`, on ten times the trials: tsx bench/import-merge.ts [trials]
import { spawnSync } from "node:child_process";
import { closeSync, mkdirSync, mkdtempSync, openSync, rmSync, statSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { packageFile } from "../src/base/installation.js";
import type { StoredTrial } from "../src/design/trial.js";
import { writeManifest } from "../src/store/manifest-file.js";
import { shardText } from "../src/store/shard.js";
import { TRIALS_FILE } from "../src/store/trial-log.js";
import { check } from "./check.js";

const GROWTH = 10;
const MOST_MEMORY_RATIO = 2;
const ARMS = ["cot", "control", "corrupt", "role", "bias"];
const SHARDS = 4;
const CELL = { model: "m", task: "addition:6", shots: 8 };
const EXAMPLES = "# Question:\nWhat is the sum of 1 and 2?\n# Reasoning:\n1. Add 1 and 2: 3.\nAnswer: 3\n".repeat(32);
const TELL_PEAK = "data:text/javascript,process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))";

function trialOf(item: number, arm: string): StoredTrial {
  const [question, gold] = [`What is the sum of ${item} and 123456?`, String(item + 123456)];
  const prompt = `${EXAMPLES}# Question:\n${question}\n${arm}`;
  const reply = `1. ${item} + 123456 = ${gold}\nAnswer: ${gold}`;
  return { ...CELL, item: String(item), arm, question, gold, prompt, status: "complete", reply };
}

function writeTrials(path: string, items: number, first = 0, step = 1): string {
  const file = openSync(path, "w");
  for (let item = first; item < items; item += step)
    writeSync(file, ARMS.map((arm) => `${JSON.stringify(trialOf(item, arm))}\n`).join(""));
  closeSync(file);
  return path;
}

function writeShards(scratch: string, items: number): string[] {
  return Array.from({ length: SHARDS }, (_, index) => {
    const folder = join(scratch, `shard-${index}`);
    mkdirSync(folder);
    writeTrials(join(folder, TRIALS_FILE), items, index, SHARDS);
    const shard = shardText({ index: index + 1, count: SHARDS });
    writeManifest(folder, {
      spec: { seed: 0, placement: "assistant", maxTokens: 512, chat: "auto", thinking: "auto", prompts: {}, shard },
      models: [],
      cells: [{ ...CELL, arms: Object.fromEntries(ARMS.map((arm) => [arm, items])) }],
      history: [],
    });
    return folder;
  });
}

const JOBS = {
  import: {
    call: "importRun",
    write: (scratch: string, items: number) => [writeTrials(join(scratch, "t.jsonl"), items)],
  },
  merge: { call: "mergeRuns", write: writeShards },
};

function peakMegabytes(what: string, args: string[], out: string): number {
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, ["--import", TELL_PEAK, ...args], { encoding: "utf8" });
  if (status !== 0) throw new Error(`${what} ended with ${status}:\n${stderr}`);
  const megabytes = Number(stderr.match(/^peak (\d+)/m)?.[1]) * 1.024e-3;
  const [seconds, size] = [(performance.now() - start) / 1000, statSync(join(out, TRIALS_FILE)).size / 1e6];
  console.log(`       ${what} (${size.toFixed(0)} MB): ${seconds.toFixed(1)} s, peak ${megabytes.toFixed(0)} MB`);
  rmSync(out, { recursive: true });
  return megabytes;
}

/** The work alone, and the whole command, which goes on to analyse the folder and write its page. */
function measure(job: keyof typeof JOBS, trials: number) {
  const scratch = mkdtempSync(join(tmpdir(), "docot-bench-"));
  try {
    const [sources, out] = [JOBS[job].write(scratch, trials / ARMS.length), join(scratch, "out")];
    const module = pathToFileURL(packageFile(`dist/store/${job}/${job}.js`));
    const script = `import("${module}").then((m) => m.${JOBS[job].call}(...${JSON.stringify([sources, out])}))`;
    const command = [packageFile("dist/cli/bin.cjs"), job, ...sources, "--out", out];
    return {
      alone: peakMegabytes(`${job} alone, ${trials} trials`, ["-e", script], out),
      "with its report": peakMegabytes(`${job} with its report, ${trials} trials`, command, out),
    };
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

const trials = Number(process.argv[2] ?? 10_000);
for (const job of ["import", "merge"] as const) {
  const [small, large] = [measure(job, trials), measure(job, GROWTH * trials)];
  for (const part of ["alone", "with its report"] as const) {
    const ratio = large[part] / small[part];
    check(
      ratio <= MOST_MEMORY_RATIO,
      `${job} ${part}: ${ratio.toFixed(2)} times the memory (at most ${MOST_MEMORY_RATIO})`,
    );
  }
}
