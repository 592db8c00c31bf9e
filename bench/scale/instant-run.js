// What `docot run` does, on models that answer at once. It prints the time and peak memory after each stage.
// JavaScript, on the built package: the memory of a TypeScript loader would hide part of the growth.
import { runExperiment } from "../../dist/run/run.js";
import { parseSpec } from "../../dist/run/spec/spec.js";
import { instantModel } from "../../test/support/instant-model.js";

const { trialsOnly, ...given } = JSON.parse(process.argv[2]);
const spec = parseSpec(given);
const stages = [];
const passed = (stage) =>
  stages.push(`${stage} ${process.uptime().toFixed(1)} s, ${Math.round(process.resourceUsage().maxRSS * 1.024e-3)} MB`);

await runExperiment(spec, {}, spec.models.map(instantModel));
passed("trials");
if (!trialsOnly) {
  await (await import("../../dist/report/page/page.js")).writePage(spec.out);
  passed("report");
}
console.error(`after ${stages.join("; ")}`);
