// How long both verdicts take with sizes known to ±0.1, beside llama-server running the paper's design. See docs/speed.md.
import { parseArgs } from "node:util";
import { packageFile } from "../src/base/installation.js";
import { describeHardware } from "../src/base/machine.js";
import { openVocabulary } from "../src/engines/llama/vocabulary.js";
import { parseModelReference } from "../src/engines/models/reference.js";
import { resolveWeights } from "../src/engines/models/resolve.js";
import { check } from "./check.js";
import { docot, PAPER_ARMS, served } from "./peers/sides.js";

const ITEMS = 500;
const TARGETS = { avx2: 10, wider: 15 };

const { values: flags } = parseArgs({
  options: {
    server: { type: "string" },
    /** With fewer, the server's time is scaled up. */
    "server-items": { type: "string", default: String(ITEMS) },
  },
});
const experiment = { model: "smollm2-135m-instruct", task: "addition:2", shots: 2, items: ITEMS, maxTokens: 128 };
const { path: weights } = await resolveWeights(parseModelReference(experiment.model));

function print(side: string, run: Awaited<ReturnType<typeof served>>) {
  console.log(`${side}: ${run.structure} after ${run.seconds.toFixed(1)} s and ${run.trials.length} trials`);
  return run;
}

const ours = print("docot --precision 0.1", await docot(packageFile("."), experiment, ["--precision", "0.1"]));
if (flags.server) {
  const { vocabulary, close } = openVocabulary(weights);
  const server = { program: flags.server, weights, cores: describeHardware().cores, vocabulary, context: 1024 };
  const items = Number(flags["server-items"]);
  const design = { ...experiment, items, arms: PAPER_ARMS };
  const theirs = print("llama-server", await served(server, { slots: 8, flash: false }, design).finally(close));
  check(ours.structure === theirs.structure, "both give the same verdict");
  const speed = (theirs.seconds * ITEMS) / items / ours.seconds;
  const target = TARGETS[ours.kernels === "avx2" ? "avx2" : "wider"];
  const scaled = items === ITEMS ? "" : `, scaled up from ${items}`;
  check(
    speed >= target,
    `${speed.toFixed(1)} times as fast as llama-server on ${ITEMS} items${scaled} (at least ${target})`,
  );
}
