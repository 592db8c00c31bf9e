// The same experiments through docot, docot on llama.cpp's kernels, llama-server and transformers, in turn. See docs/speed.md.
import { parseArgs } from "node:util";
import { median } from "simple-statistics";
import { packageFile } from "../src/base/installation.js";
import { describeHardware } from "../src/base/machine.js";
import { openVocabulary } from "../src/engines/llama/vocabulary.js";
import { parseModelReference } from "../src/engines/models/reference.js";
import { resolveWeights } from "../src/engines/models/resolve.js";
import { check } from "./check.js";
import { measure } from "./measure.js";
import { bestServed, docot, type Experiment, LLAMA_KERNELS, onTransformers, PAPER_ARMS } from "./peers/sides.js";
import { treeSize } from "./peers/tree-size.js";

const SMALL = "smollm2-135m-instruct";
const LARGE = "hf:HuggingFaceTB/SmolLM2-1.7B-Instruct";
// `prompt` is the longest prompt before its reasoning. The server's slots get no more than they need.
const WORKLOADS = {
  gsm8k: { model: SMALL, task: "gsm8k", shots: 0, items: 24, prompt: 768 },
  multiplication: { model: SMALL, task: "multiplication:3", shots: 4, items: 24, prompt: 1024 },
  proofwriter: { model: SMALL, task: "proofwriter", shots: 4, items: 12, prompt: 2560 },
  addition: { model: LARGE, task: "addition:3", shots: 4, items: 12, prompt: 1024 },
  "addition-q4": { model: `${LARGE}:Q4_K_M`, task: "addition:3", shots: 4, items: 4, prompt: 1024 },
};
const PEERS = {
  theirKernels: { name: "docot on llama.cpp's kernels", avx2: 1.6, wider: 2.3 },
  server: { name: "llama-server", avx2: 2.2, wider: 3.5 },
};
const TRANSFORMERS = { target: 3, brokenOffAt: 3.5 };

const text = (fallback: string) => ({ type: "string" as const, default: fallback });
const { values: flags } = parseArgs({
  options: {
    /** The path of llama-server. */
    server: { type: "string" },
    /** A Python with torch and transformers, which then runs the large model too. */
    python: { type: "string" },
    /** Slots and flash attention. The first round tries each, and later ones use the best. */
    settings: text("4:on,4:off,1:on,1:off,8:on,8:off"),
    workloads: text(Object.keys(WORKLOADS).join()),
    items: { type: "string" },
    "max-tokens": text("128"),
    rounds: text("3"),
  },
});
const { cpu, cores } = describeHardware();

async function compare(experiment: Experiment, prompt: number) {
  const { path: weights } = await resolveWeights(parseModelReference(experiment.model));
  const { vocabulary, close } = openVocabulary(weights);
  const server = {
    program: flags.server ?? "",
    weights,
    cores,
    vocabulary,
    context: prompt + 2 * experiment.maxTokens,
  };
  let settings = flags.settings.split(",").map((one) => ({ slots: parseInt(one, 10), flash: one.endsWith(":on") }));
  const rounds: Record<string, { seconds: number; megabytes?: number }>[] = [];
  let ours: Awaited<ReturnType<typeof docot>> | undefined;

  const sides = {
    async docot() {
      const run = await docot(packageFile("."), experiment);
      ours = run;
      const tree = treeSize(
        run.trials.flatMap(({ prompt }) => prompt ?? []),
        vocabulary,
      );
      const { evaluatedTokens = 0, passes = 0, rows = 0 } = run.work ?? {};
      console.log(
        `       docot evaluates ${(evaluatedTokens / tree).toFixed(2)} times the prefix tree's ${tree} tokens, at ${(rows / passes).toFixed(1)} rows a pass`,
      );
      return run;
    },
    theirKernels: () => docot(packageFile("."), experiment, LLAMA_KERNELS),
    async server() {
      const run = await bestServed(server, settings, experiment);
      settings = [run.setting];
      console.log(
        `       llama-server has ${run.setting.slots} slots and flash attention ${run.setting.flash ? "on" : "off"}`,
      );
      return run;
    },
  };
  const names = (["docot", "theirKernels", "server"] as const).filter((name) => name !== "server" || flags.server);
  while (rounds.length < Number(flags.rounds)) {
    const round: (typeof rounds)[number] = {};
    // They change places, so that drift in the machine's speed cancels.
    for (const name of rounds.length % 2 === 0 ? names : names.toReversed()) {
      const { work, ...run } = await sides[name]();
      const memory = "megabytes" in run ? `, ${Math.round(run.megabytes)} MB` : "";
      console.log(
        `       ${name}: ${run.seconds.toFixed(1)} s${memory}, ${work?.evaluatedTokens} prompt tokens evaluated, ${work?.generatedTokens} generated`,
      );
      round[name] = run;
    }
    rounds.push(round);
  }
  close();

  const against = (peer: string, figure: "seconds" | "megabytes") =>
    median(rounds.map((round) => Number(round[peer]?.[figure]) / Number(round.docot?.[figure])));
  for (const peer of names.filter((name) => name !== "docot")) {
    const [speed, target] = [against(peer, "seconds"), PEERS[peer][ours?.kernels === "avx2" ? "avx2" : "wider"]];
    check(speed >= target, `${speed.toFixed(2)} times as fast as ${PEERS[peer].name} (at least ${target})`);
  }
  const memory = 1 / against("theirKernels", "megabytes");
  check(memory <= 1, `${memory.toFixed(3)} times the memory of ${PEERS.theirKernels.name} (at most 1)`);
  if (!flags.python || !ours || experiment.model !== LARGE) return;
  const peer = await onTransformers(flags.python, LARGE, cores, ours.trials, TRANSFORMERS.brokenOffAt * ours.seconds);
  const speed = peer.seconds / ours.seconds;
  const brokenOff = peer.finished ? "" : `, which was broken off after ${peer.arms} arms`;
  check(
    speed >= TRANSFORMERS.target,
    `${speed.toFixed(2)} times as fast as transformers in BF16${brokenOff} (at least ${TRANSFORMERS.target})`,
  );
}

console.log(`${cores} cores of ${cpu}, Node ${process.versions.node}, replies of up to ${flags["max-tokens"]} tokens`);
for (const name of flags.workloads.split(",")) {
  if (!Object.hasOwn(WORKLOADS, name)) throw new Error(`Choose --workloads from ${Object.keys(WORKLOADS).join(", ")}.`);
  const { prompt, ...workload } = WORKLOADS[name as keyof typeof WORKLOADS];
  const experiment = {
    ...workload,
    arms: PAPER_ARMS,
    items: Number(flags.items ?? workload.items),
    maxTokens: Number(flags["max-tokens"]),
  };
  // Fetching is no part of a side's time.
  const data = workload.task.includes(":") ? [] : [workload.task];
  await measure([packageFile("dist/cli/bin.cjs"), "pull", workload.model, ...data], { memory: false });
  console.log(`${workload.model}, ${workload.shots}-shot ${workload.task}, ${experiment.items} items`);
  await compare(experiment, prompt);
}
