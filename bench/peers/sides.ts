import { spawnSync } from "node:child_process";
import { setMaxListeners } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packageFile } from "../../src/base/installation.js";
import { modelFiles } from "../../src/engines/models/model-files.js";
import { parseModelReference } from "../../src/engines/models/reference.js";
import { readReport, readTrials } from "../../src/index.js";
import { runExperiment } from "../../src/run/run.js";
import { parseSpec } from "../../src/run/spec/spec.js";
import { readManifest } from "../../src/store/manifest-file.js";
import { measure } from "../measure.js";
import { openServer, type Server, type ServerSetting } from "./server.js";

export interface Experiment {
  model: string;
  task: string;
  shots: number;
  items: number;
  maxTokens: number;
  /** Without them, the default ones. */
  arms?: string[];
}

export const PAPER_ARMS = "direct cot control repeat gold corrupt role bias gold-role gold-bias".split(" ");
export const LLAMA_KERNELS = ["--native-config", packageFile("bench/peers/llama-kernels.json")];

/** Runs `work` on an empty run folder, and reads what it left there. */
async function inFolder<T>(work: (out: string) => Promise<T>) {
  const out = mkdtempSync(join(tmpdir(), "docot-peers-"));
  try {
    const cost = await work(out);
    const trials = [...readTrials(out)];
    const lost = trials.find(({ outcome }) => outcome === "failed");
    if (lost) throw new Error(`The ${lost.arm} trial of item ${lost.item} failed: ${lost.reason}.`);
    const structure = readReport(out).cells[0]?.verdicts.strict.structure;
    const { history, models } = readManifest(out);
    return { ...cost, trials, structure, work: history.at(-1)?.work, kernels: models[0]?.numerics.kernels };
  } finally {
    rmSync(out, { recursive: true });
  }
}

export const runFlags = ({ model, task, shots, items, maxTokens, arms = ["default"] }: Experiment) =>
  Object.entries({ model, task, shots, items, arms, "max-tokens": maxTokens, gpu: "off", "native-config": "cpu" }).map(
    ([name, value]) => `--${name}=${value}`,
  );

/** `docot run` of a built checkout, from its start to its reports. */
export const docot = (checkout: string, experiment: Experiment, more: string[] = []) =>
  inFolder((out) =>
    measure([join(checkout, "dist/cli/bin.cjs"), "run", ...runFlags(experiment), ...more, "--out", out]),
  );

/** As many items under way as there are slots. When an item's `cot` ends, its other arms are sent together. */
export const served = (server: Server, setting: ServerSetting, experiment: Experiment, signal?: AbortSignal) =>
  inFolder(async (out) => {
    const { model, task, shots, items, maxTokens, arms } = experiment;
    const spec = parseSpec({ models: [model], tasks: [task], shots: [shots], items, maxTokens, arms, out });
    const start = performance.now();
    const open = () => openServer(server, setting, signal);
    await runExperiment(spec, {}, [{ name: model, given: model, source: model, prepare: async () => open }]);
    return { seconds: (performance.now() - start) / 1000 };
  });

/** llama-server's fastest run among these settings. One is broken off once it has taken longer than the best so far. */
export async function bestServed(server: Server, settings: ServerSetting[], experiment: Experiment) {
  let best: (Awaited<ReturnType<typeof served>> & { setting: ServerSetting }) | undefined;
  for (const setting of settings) {
    const signal = best && AbortSignal.timeout(Math.ceil(best.seconds * 1000));
    // Every request under way listens to it.
    if (signal) setMaxListeners(0, signal);
    const run = await served(server, setting, experiment, signal).catch((error) => {
      if (!signal?.aborted) throw error;
    });
    if (run && (!best || run.seconds < best.seconds)) best = { ...run, setting };
  }
  if (!best) throw new Error("Give llama-server at least one setting.");
  return best;
}

/** The same prompts on transformers. It is broken off after `mostSeconds`. */
export async function onTransformers(
  python: string,
  model: string,
  cores: number,
  trials: object[],
  mostSeconds: number,
) {
  const { folder } = await modelFiles(parseModelReference(model), {});
  const start = performance.now();
  const { status, signal, stdout, stderr } = spawnSync(
    python,
    [packageFile("bench/peers/transformers_peer.py"), folder, String(cores)],
    {
      input: trials.map((trial) => JSON.stringify(trial)).join("\n"),
      encoding: "utf8",
      timeout: Math.ceil(1000 * mostSeconds),
    },
  );
  if (status !== 0 && signal !== "SIGTERM") throw new Error(`transformers failed:\n${stderr}`);
  return { seconds: (performance.now() - start) / 1000, finished: status === 0, arms: stdout.split("\n").length - 1 };
}
