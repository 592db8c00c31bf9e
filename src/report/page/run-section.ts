import { duration } from "../../base/duration.js";
import type { Manifest, StoredModel } from "../../store/manifest.js";
import { figure, type Row } from "../document.js";
import { gigabytes } from "../format.js";
import { type Content, markup } from "../plots/markup.js";
import type { AnalysedRun } from "./analysed-run.js";
import { tableButtons } from "./downloads.js";
import { bareTable, count } from "./pieces.js";
import {
  cellCommands,
  EXPERIMENT_FILE,
  experimentFile,
  HIDDEN_FOLDERS,
  importCommand,
  RUN_COMMAND,
  withoutPrivatePaths,
} from "./repeat.js";

type Entry = Manifest["history"][number];

const rate = (value: number) => (Number.isFinite(value) ? count(Number(value.toPrecision(3))) : "n/a");
const pairs = (facts: object) =>
  Object.entries(facts)
    .map(([key, value]) =>
      key.endsWith("Bytes") ? `${key.replace(/Bytes$/, "")} ${gigabytes(value)}` : `${key} ${value}`,
    )
    .join(", ");
const terms = (all: Record<string, Content>) =>
  markup`<dl>${Object.entries(all).map(([term, value]) => value && markup`<dt>${term}</dt><dd>${value}</dd>`)}</dl>`;
const code = (kind: string, text: string) => markup`<pre data-repeat="${kind}">${text}</pre>`;
const started = ({ startedAt }: Entry) => startedAt.replace(/T(\d\d:\d\d:\d\d).*Z/, " $1 UTC");

function throughputRow(entry: Entry): Row {
  const note = started(entry);
  if (!entry.work) return { note, values: [entry.model, "not recorded", "", "", "", ""] };
  const { seconds = 0, generatedTokens = 0, evaluatedTokens = 0, reusedTokens = 0 } = entry.work;
  const tokens = [generatedTokens, evaluatedTokens, reusedTokens].map((tokens) => figure(tokens, count));
  return {
    note,
    values: [
      entry.model,
      figure(seconds, duration),
      ...tokens,
      figure((generatedTokens + evaluatedTokens) / seconds, rate),
    ],
  };
}

/** Known only if every start recorded its time. */
function trialRate(model: string, { manifest, reports }: AnalysedRun): string | undefined {
  const starts = manifest.history.filter((entry) => entry.model === model);
  if (starts.length === 0 || starts.some(({ work }) => !work)) return undefined;
  const seconds = starts.reduce((sum, { work }) => sum + (work?.seconds ?? 0), 0);
  const arms = reports.flatMap((cell) => (cell.model === model ? Object.values(cell.arms) : []));
  const trials = arms.reduce((sum, arm) => sum + (arm?.n ?? 0), 0);
  return `${count(trials)} scored trials in ${duration(seconds)}: ${rate(trials / seconds)} a second`;
}

function modelBlock(
  { name, source, weightsSha256, quantisation, numerics, template, thinking }: StoredModel,
  run: AnalysedRun,
) {
  const starts = run.manifest.history.filter(({ model }) => model === name);
  const distinct = (key: "settings" | "hardware" | "versions") =>
    starts.length > 0 &&
    [...new Set(starts.map((entry) => pairs(entry[key])))].map((line) => markup`<div>${line}</div>`);
  return markup`<h3>${name}</h3>${terms({
    Throughput: trialRate(name, run),
    Source: markup`<code>${source}</code>`,
    "Weights (SHA-256)": weightsSha256 && markup`<code>${weightsSha256}</code>`,
    Quantisation: quantisation,
    "Reasoning tested": thinking ? "the think block" : "the visible text",
    Numerics: pairs(numerics),
    "Engine settings": distinct("settings"),
    Hardware: distinct("hardware"),
    Versions: distinct("versions"),
    "Chat template": template
      ? markup`<details><summary>Show it</summary>${code("template", template.source)}</details>`
      : "none",
  })}`;
}

function howToRepeat(manifest: Manifest) {
  const custom = manifest.customArms?.map(({ name }) => name).join(", ");
  return markup`<h3>To repeat it</h3>
    <p>These are the settings of the latest command. Save them as <code>${EXPERIMENT_FILE}</code> in the folder that it was run from.</p>
    ${code("file", experimentFile(manifest))}${code("command", RUN_COMMAND)}
    ${custom && markup`<p>A program defined these arms, and only that program can repeat them: ${custom}.</p>`}
    ${manifest.rewriterSha256 && markup`<p>The file names the rewriter as reports do, so give its path or address if it is not in the catalogue. Its weights (SHA-256): <code>${manifest.rewriterSha256}</code></p>`}
    ${
      manifest.history.length > 1 &&
      markup`<details><summary>The folder was filled in several goes: a command for each model, task and number of shots</summary>
      <p>A server's address and a task's file are taken from the experiment file.</p>${code("cells", cellCommands(manifest).join("\n"))}</details>`
    }`;
}

export function runSection(whole: AnalysedRun) {
  const run = { ...whole, manifest: withoutPrivatePaths(whole.manifest) };
  const { manifest, reread } = run;
  const { imported } = manifest;
  const head = ["Model", "Time", "Generated", "Prompt, evaluated", "Prompt, reused", "Tokens a second"];
  const groups = [{ rows: manifest.history.map(throughputRow) }];
  const throughput = { kind: "throughput", title: "Throughput", head, groups, caption: [], caveats: [] };
  const body = imported
    ? markup`<p>The replies were imported, so their weights and speed are not known${imported.unknown.length > 0 && `, nor are these settings: ${imported.unknown.join(", ")}`}.
        The answers ${reread ? "were read again by docot" : "are as recorded"}.</p>${code("command", importCommand(imported.from))}`
    : markup`<h3>Throughput</h3>
      <p>Tokens, each time that a model was put to work. The rate is of those generated or evaluated, without the time to load.</p>
      ${bareTable(throughput)}${tableButtons(throughput, run.reports)}
      ${manifest.models.map((model) => modelBlock(model, run))}${howToRepeat(manifest)}`;
  const shortened = body.text.includes(HIDDEN_FOLDERS);
  return markup`<section id="run"><h2>The run</h2>${body}
    ${shortened && markup`<p class="about">A path that begins with ${HIDDEN_FOLDERS} is shortened here. The run folder's manifest.json has it whole.</p>`}</section>`;
}
