// How docot grows with its work: npm run bench:scale -- [help] [report] [harness] [model]. Nothing else should run meanwhile.
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { median } from "simple-statistics";
import { check } from "./check.js";
import { type Cost, measure } from "./measure.js";

const MOST = { helpRatio: 3, reportSeconds: 30, reportMegabytes: 500, timeRatio: 11, memoryGrowth: 0.1 };
const HELP_PAIRS = 21;
const GROWTH = 10;

const text = (fallback: string) => ({ type: "string" as const, default: fallback });
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    formats: text("text,html"),
    "harness-items": text("1000"),
    // The rest are for the part `model`. Its larger run has ten times these items.
    model: text("smollm2-135m-instruct"),
    items: text("8"),
    task: text("multiplication:2"),
    shots: text("2"),
    "max-tokens": text("16"),
    workers: { type: "string" },
    threads: { type: "string" },
  },
});

const beside = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const DOCOT = beside("../dist/cli/bin.cjs");
const scratch = mkdtempSync(join(tmpdir(), "docot-scale-"));
const newFolder = () => mkdtempSync(join(scratch, "run-"));
const cost = ({ seconds, megabytes }: Cost) => `${seconds.toFixed(1)} s and ${Math.round(megabytes)} MB`;
const instantRun = (spec: object) => measure([beside("scale/instant-run.js"), JSON.stringify(spec)]);
const ONE_CELL = { models: ["instant"], tasks: ["multiplication:4"], shots: [6] };

/** The smaller run goes before and after the larger, so that drift in the machine's speed cancels. */
async function checkGrowth(name: string, items: number, run: (items: number) => Promise<Cost>) {
  async function runAndPrint(count: number) {
    const took = await run(count);
    console.log(`       ${name}, ${count} items: ${cost(took)} ${took.stderr.match(/^after .*/m) ?? ""}`);
    return took;
  }
  const [before, larger, after] = [
    await runAndPrint(items),
    await runAndPrint(GROWTH * items),
    await runAndPrint(items),
  ];
  const ratio = (key: "seconds" | "megabytes") => (2 * larger[key]) / (before[key] + after[key]);
  const [time, growth] = [ratio("seconds"), ratio("megabytes") - 1];
  check(time <= MOST.timeRatio, `${name}: ${time.toFixed(2)} times as long (at most ${MOST.timeRatio})`);
  const limit = `under ${100 * MOST.memoryGrowth}%`;
  check(growth < MOST.memoryGrowth, `${name}: peak memory grows by ${(100 * growth).toFixed(1)}% (${limit})`);
}

const PARTS: Record<string, () => Promise<void>> = {
  async help() {
    const milliseconds = async (args: string[]) => 1000 * (await measure(args, { memory: false })).seconds;
    const pairs: [number, number][] = [];
    while (pairs.length < HELP_PAIRS)
      pairs.push([await milliseconds([DOCOT, "--help"]), await milliseconds(["-e", ""])]);
    const ratio = median(pairs.map(([docot, bare]) => docot / bare));
    const times = ([0, 1] as const)
      .map((side) => `${Math.round(median(pairs.map((pair) => pair[side])))} ms`)
      .join(" against ");
    check(
      ratio <= MOST.helpRatio,
      `--help takes ${ratio.toFixed(2)} times a bare node: ${times} (at most ${MOST.helpRatio})`,
    );
  },

  async report() {
    const models = Array.from({ length: 25 }, (_, index) => `instant-${index}`);
    const shapes = {
      "1 cell": { ...ONE_CELL, items: 10_000 },
      "100 cells": { models, tasks: ["multiplication:3", "multiplication:4"], shots: [6, 8], items: 100 },
    };
    for (const [shape, spec] of Object.entries(shapes)) {
      const out = newFolder();
      await instantRun({ ...spec, out, trialsOnly: true });
      const size = `100,000 trials in ${shape}, ${Math.round(statSync(join(out, "trials.jsonl")).size / 1e6)} MB`;
      for (const format of flags.formats.split(",")) {
        const took = await measure([DOCOT, "report", out, "--format", format]);
        check(
          took.seconds < MOST.reportSeconds && took.megabytes < MOST.reportMegabytes,
          `${format} report of ${size}: ${cost(took)} (under ${MOST.reportSeconds} s and ${MOST.reportMegabytes} MB)`,
        );
      }
      rmSync(out, { recursive: true });
    }
  },

  harness: () =>
    checkGrowth("instant engine", Number(flags["harness-items"]), (items) =>
      instantRun({ ...ONE_CELL, items, out: newFolder() }),
    ),

  async model() {
    // Fetching and converting the weights is no part of a run's time.
    await measure([DOCOT, "pull", flags.model], { memory: false });
    const passed = ["model", "task", "shots", "max-tokens", "workers", "threads"] as const;
    const args = [DOCOT, "run", ...passed.flatMap((name) => (flags[name] ? `--${name}=${flags[name]}` : []))];
    await checkGrowth(flags.model, Number(flags.items), (items) =>
      measure([...args, "--items", String(items), "--out", newFolder()]),
    );
  },
};

try {
  const unknown = positionals.find((part) => !Object.hasOwn(PARTS, part));
  if (unknown) throw new Error(`There is no part "${unknown}". Choose from ${Object.keys(PARTS).join(", ")}.`);
  console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}`);
  for (const part of positionals.length > 0 ? positionals : Object.keys(PARTS)) await PARTS[part]?.();
} finally {
  rmSync(scratch, { recursive: true });
}
