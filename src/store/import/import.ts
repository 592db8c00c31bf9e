import { existsSync, readdirSync, renameSync, rmdirSync, rmSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { DocotError } from "../../base/errors.js";
import type { RunOptions } from "../../base/events.js";
import { isRunning } from "../../base/machine.js";
import { paced } from "../../base/pace.js";
import type { Manifest } from "../manifest.js";
import { MANIFEST_FILE, writeManifest } from "../manifest-file.js";
import { progressOf } from "../progress.js";
import { holdsTrials } from "./exported-rows.js";
import { importExported } from "./exported-trials.js";
import { importLabels, importReplies } from "./release-file.js";
import { parseReleaseName, type ReleaseName } from "./release-names.js";
import { Sink } from "./sink.js";

export interface Imported {
  cells: Manifest["cells"];
  labels: number;
  skipped: Sink["skipped"];
}

const EXPORT_NAME = /\.(jsonl|ndjson)(\.gz)?$/i;

function filesIn(folder: string, sink: Sink): string[] {
  if (existsSync(join(folder, MANIFEST_FILE))) {
    sink.skip(folder, "it is a run folder already, which `docot report` reads as it is");
    return [];
  }
  const entries = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !name.startsWith("."));
  return entries
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => (entry.isDirectory() ? filesIn(join(folder, entry.name), sink) : [join(folder, entry.name)]));
}

/** Labels come last, since they refer to replies. */
async function readRelease(files: [string, ReleaseName][], sink: Sink, options: RunOptions): Promise<void> {
  const labelsLast = files.toSorted(([, a], [, b]) => Number(a.kind === "check") - Number(b.kind === "check"));
  const total = files.reduce((sum, [path]) => sum + statSync(path).size, 0);
  const advance = progressOf("Importing the paper's replies", "bytes", total, options);
  let done = 0;
  for await (const [path, name] of paced(labelsLast, options.signal)) {
    (name.kind === "check" ? importLabels : importReplies)(path, name, sink);
    done += statSync(path).size;
    advance(done);
  }
}

/** Gives whether all that it took came from the authors' release. */
async function readSources(sources: string[], sink: Sink, options: RunOptions): Promise<boolean> {
  const files = sources.flatMap((source) => (statSync(source).isDirectory() ? filesIn(source, sink) : [source]));
  const releaseFiles: [string, ReleaseName][] = [];
  const exported: string[] = [];
  for await (const path of paced(files, options.signal)) {
    const name = parseReleaseName(basename(path));
    if (!name && (sources.includes(path) || (EXPORT_NAME.test(path) && (await holdsTrials(path))))) exported.push(path);
    else if (!name) sink.skip(path, "it is neither one of the paper's reply files nor trials in JSONL");
    else if ("unknown" in name) sink.skip(path, name.unknown);
    else releaseFiles.push([path, name]);
  }
  await importExported(exported, sink, options);
  await readRelease(releaseFiles, sink, options);
  return exported.length === 0;
}

function checkPaths(sources: string[], out: string): void {
  const missing = sources.find((source) => !existsSync(source));
  if (missing !== undefined)
    throw new DocotError(`There is no ${missing}.`, "Give the folder of the authors' replies, or a JSONL file.");
  if (existsSync(out) && !(statSync(out).isDirectory() && readdirSync(out).length === 0))
    throw new DocotError(`${out} exists already, and an import never writes over anything.`, "Give another --out.");
}

/** A folder beside `out`, where the drafts of imports that were killed are cleared away. */
function draftFor(out: string): string {
  const [parent, prefix] = [resolve(out, ".."), `.${basename(resolve(out))}.`];
  for (const name of existsSync(parent) ? readdirSync(parent) : []) {
    const pid = name.startsWith(prefix) && Number(name.slice(prefix.length).match(/^(\d+)\.part$/)?.[1]);
    if (pid && (pid === process.pid || !isRunning(pid))) rmSync(join(parent, name), { recursive: true, force: true });
  }
  return join(parent, `${prefix}${process.pid}.part`);
}

/** Makes a run folder of replies that were made elsewhere. It appears whole or not at all. */
export async function importRun(sources: string[], out: string, options: RunOptions = {}): Promise<Imported> {
  checkPaths(sources, out);
  const draft = draftFor(out);
  const sink = new Sink(draft);
  try {
    const onlyRelease = await readSources(sources, sink, options).finally(() => sink.close());
    if (sink.cells.length === 0) {
      const [first] = sink.skipped;
      throw new DocotError(
        `Found no replies in ${sources.join(", ")}${first ? ` (skipped ${first.what}: ${first.why})` : ""}.`,
        "Give files named like output.GSM8K.cot0shot.goldreason.gpt-4.json, or the JSONL that `docot export` writes.",
      );
    }
    const stop = sink.cells.find(({ settling }) => settling)?.settling;
    writeManifest(draft, {
      // The authors pasted the reasoning into the user's message.
      spec: {
        seed: 0,
        placement: onlyRelease ? "user" : "assistant",
        maxTokens: 0,
        chat: "auto",
        thinking: "auto",
        prompts: {},
        margin: stop?.margin,
        alpha: stop?.alpha,
      },
      imported: { from: sources, unknown: ["seed", "maxTokens", "chat", ...(onlyRelease ? [] : ["placement"])] },
      models: [],
      cells: sink.cells,
      customArms: sink.unknownArms.roles,
      history: [],
    });
    if (existsSync(out)) rmdirSync(out);
    renameSync(draft, out);
    return { cells: sink.cells, labels: sink.labelCount, skipped: sink.skipped };
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
