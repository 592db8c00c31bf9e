import { type Command, Option } from "commander";
import { terminalSafeJson } from "../base/terminal-safe.js";

export const repeated = (text: string, earlier: string[] = []) => [...earlier, text];
export const commaList = (text: string, earlier: string[] = []) => [
  ...earlier,
  ...text.split(",").map((part) => part.trim()),
];

export const formatOption = (...formats: [string, ...string[]]) =>
  new Option("--format <format>", "how to print them").choices(formats).default(formats[0]);

export const rereadOption = () =>
  new Option(
    "--reread",
    "in an imported run, read the answers with docot's reader instead of keeping the recorded ones",
  );
export const marginOption = () =>
  new Option("--margin <share>", "the share of answers that must change to count as a dependence (default: 0.05)");
export const alphaOption = () =>
  new Option("--alpha <level>", "the changed-answer test's error rate per edge (default: 0.01)");

export type FilterFlags = { model?: string[]; task?: string[]; shots?: string[] };
export const filterOf = ({ model, task, shots }: FilterFlags) => ({ models: model, tasks: task, shots });

export function filterOptions(command: Command, aboutModels = "only these models; may repeat"): void {
  command
    .option("--model <name>", aboutModels, repeated)
    .option("--task <task>", "only these tasks; may repeat", repeated)
    .option("--shots <k,...>", "only these numbers of shots", commaList);
}

export const printJson = (value: unknown) => void process.stdout.write(`${terminalSafeJson(value, 2)}\n`);

export function engineOptions(command: Command): void {
  command
    .optionsGroup("Engine (defaults come from the cores and memory available):")
    .option("--workers <n>", "copies of the model that run side by side")
    .option("--threads <n>", "threads per worker")
    .option("--sequences <n>", "replies that a worker decodes together")
    .option("--context <n>", "tokens per sequence; what does not fit is skipped, never cut")
    .option("--gpu <use>", "auto, off, or on, cuda, vulkan or metal to insist on one (default: auto)")
    .option(
      "--native-config <config>",
      "cpu, cuda, metal, vulkan or a file (default: what `docot bench --save` chose, else the backend's)",
    )
    .option("--plain", "one sequence and no reuse: slow, for checking the tuned mode");
}

export function samplingOptions(command: Command): void {
  command
    .option(
      "--temperature <t>",
      "sample the reasoning, from 0 to 2; answers after fixed reasoning stay greedy (default: 0, or a thinking model's own)",
    )
    .option("--top-p <p>", "sample from the likeliest tokens that hold this share of the probability (default: 1)")
    .option("--top-k <k>", "sample from the k likeliest tokens (default: all)")
    .option("--samples <k>", "chains of reasoning per item, if it is sampled (default: 1)")
    .option("--probabilities", "also measure how far each treatment moves the answer's probability");
}
