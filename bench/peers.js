// Runs the same trials through docot and llama-server, in turn, and holds both against llama-batched-bench.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { describeHardware } from "../dist/base/machine.js";
import { parseModelReference } from "../dist/engines/models/reference.js";
import { resolveWeights } from "../dist/engines/models/resolve.js";
import { parseSpec } from "../dist/run/spec/spec.js";
import { workloadsOf } from "../dist/run/workloads.js";
import { leastWork } from "./least-work.js";
import { bestServer } from "./peers/best-server.js";
import { kernels } from "./peers/kernels.js";
import { armByArm, docot, itemByItem } from "./peers/sides.js";
import { summarise } from "./peers/summary.js";
import { openVocabulary } from "./vocabulary.js";

// `context` is a sequence's on every side, beside reasoning and reply: no more than it needs, since all pay to clear it.
const WORKLOADS = {
  gsm8k: { task: "gsm8k", shots: 0, items: 8, context: 768 },
  multiplication: { task: "multiplication:3", shots: 4, items: 8, context: 1024 },
  proofwriter: { task: "proofwriter", shots: 4, items: 4, context: 2560 },
};
const DEFAULTS = {
  bin: "",
  model: "smollm2-135m-instruct",
  workloads: Object.keys(WORKLOADS).join(),
  items: "",
  "max-tokens": "128",
  rounds: "3",
  slots: "2,4,1,8",
  flash: "on,off",
};
const { values: flags } = parseArgs({
  options: Object.fromEntries(
    Object.entries(DEFAULTS).map(([name, text]) => [name, { type: "string", default: text }]),
  ),
});
const names = flags.workloads.split(",");
const hasPeers = ["llama-server", "llama-batched-bench"].every((name) => existsSync(join(flags.bin, name)));
if (!hasPeers || !names.every((name) => name in WORKLOADS)) {
  console.error(
    `Give --bin the folder of llama-server and llama-batched-bench, and --workloads any of ${DEFAULTS.workloads}.`,
  );
  console.error("See docs/speed.md.");
  process.exit(1);
}

const { path: model } = await resolveWeights(parseModelReference(flags.model));
const { cpu, cores } = describeHardware();
const vocabulary = await openVocabulary(model);
const maxTokens = Number(flags["max-tokens"]);
const describe = ({ slots, flash }) => `${slots} slots, flash attention ${flash ? "on" : "off"}`;
const rate = ({ rate, flash, copies, sequences }) =>
  `${rate.toFixed(0)}/s (${[`flash ${flash ? "on" : "off"}`, `processes ${copies}`, sequences ? `sequences ${sequences}` : []].flat().join(", ")})`;

async function measure(spec) {
  const machine = { bin: flags.bin, model, cores, vocabulary, context: spec.context };
  const flashes = flags.flash.split(",").map((use) => use === "on");
  const setting = await bestServer(machine, spec, flags.slots.split(",").map(Number), flashes, (tried, run) =>
    console.log(`  trying C with ${describe(tried)}: ${run ? `${run.seconds.toFixed(1)} s` : "slower"}`),
  );
  console.log(`  C has ${describe(setting)}`);

  const rounds = [];
  for (let index = 0; index < Number(flags.rounds); index++) {
    const round = {};
    const turns = Object.entries({
      B: () => armByArm(machine, setting, spec, index),
      A: () => docot(spec, index),
      C: () => itemByItem(machine, setting, spec, index),
    });
    // docot stands between its peers, and they change places, so that drift in the machine's speed cancels.
    for (const [side, run] of index % 2 === 0 ? turns : turns.reverse()) round[side] = await run();
    const { A, B, C } = round;
    const work = leastWork(A.trials, vocabulary, A.generatedTokens);
    round.kernels = await kernels(machine, work, rounds[0]?.kernels);
    rounds.push(round);
    const { seconds, prefill, decode } = round.kernels;
    console.log(
      `  round ${index + 1}: A ${A.seconds.toFixed(1)} s, B ${B.seconds.toFixed(1)}, C ${C.seconds.toFixed(1)}, kernels ${seconds.toFixed(1)}`,
    );
    const perWorker = (total) => `${(total / A.settings.workers).toFixed(1)} s`;
    console.log(`    a worker of A: prefill ${perWorker(A.prefillSeconds)}, decoding ${perWorker(A.decodeSeconds)}`);
    console.log(
      `    kernels: ${work.promptTokens} prompt tokens at ${rate(prefill)}, ${work.replyTokens} generated at ${rate(decode)}`,
    );
  }
  return summarise(rounds);
}

const specs = names.map((name) => {
  const { task, shots, items, context } = WORKLOADS[name];
  const values = { models: [model], tasks: [task], shots: [shots], items: Number(flags.items || items), maxTokens };
  return parseSpec({ ...values, context: context + 2 * maxTokens, gpu: "off", nativeConfig: "cpu" });
});
// A data set is fetched now, and not in the time of the first side to want it.
for (const spec of specs) await workloadsOf(spec);

console.log(
  `${flags.model}, ${cores} cores of ${cpu}, Node ${process.versions.node}, replies of up to ${maxTokens} tokens`,
);
for (const spec of specs) {
  console.log(`${spec.shots}-shot ${spec.tasks}, ${spec.items} items`);
  if (!(await measure(spec))) process.exitCode = 1;
}
