// How long a real model's verdict takes, with and without --until-settled, beside llama-server's full run. See docs/speed.md.
import { parseArgs } from "node:util";
import { packageFile } from "../src/base/installation.js";
import { describeHardware } from "../src/base/machine.js";
import { openVocabulary } from "../src/engines/llama/vocabulary.js";
import { parseModelReference } from "../src/engines/models/reference.js";
import { resolveWeights } from "../src/engines/models/resolve.js";
import { check } from "./check.js";
import { docot, served } from "./peers/sides.js";

const { values: flags } = parseArgs({
  options: { server: { type: "string" }, items: { type: "string", default: "96" } },
});
const experiment = {
  model: "smollm2-135m-instruct",
  task: "addition:2",
  shots: 2,
  items: Number(flags.items),
  maxTokens: 128,
};
const { path: weights } = await resolveWeights(parseModelReference(experiment.model));

function print(side: string, { seconds, trials, structure }: Awaited<ReturnType<typeof served>>) {
  console.log(`${side}: ${structure} after ${seconds.toFixed(1)} s and ${trials.length} trials`);
  return structure;
}

const early = print("docot --until-settled", await docot(packageFile("."), experiment, ["--until-settled"]));
const full = print("docot", await docot(packageFile("."), experiment));
check(early === full, "the stopped run has the full run's verdict");
if (flags.server) {
  const { vocabulary, close } = openVocabulary(weights);
  const server = { program: flags.server, weights, cores: describeHardware().cores, vocabulary, context: 1024 };
  print("llama-server", await served(server, { slots: 8, flash: false }, experiment).finally(close));
}
