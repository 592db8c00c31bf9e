import { duration } from "../../base/duration.js";
import { flagOf } from "../../base/fields.js";
import { commandsOf } from "../../store/commands.js";
import type { Manifest, StoredModel } from "../../store/manifest.js";
import { figure, type Row } from "../document.js";
import { gigabytes } from "../format.js";
import { type Content, markup } from "../plots/markup.js";
import type { AnalysedRun } from "./analysed-run.js";
import { saveButton, tableButtons } from "./downloads.js";
import { bareTable, count } from "./pieces.js";
import { type Repeat, repeatOf } from "./repeat.js";

type Facts = Record<string, Content>;
type Entry = Manifest["history"][number];

const threeDigits = (value: number) => Number(value.toPrecision(3));
const rough = (value: number) => (Number.isFinite(value) ? count(threeDigits(value)) : "n/a");
const pairs = (facts: object, shorten: Repeat["shorten"]) =>
  Object.entries(facts)
    .map(([key, value]) =>
      key.endsWith("Bytes") ? `${key.replace(/Bytes$/, "")} ${gigabytes(value)}` : `${key} ${shorten(String(value))}`,
    )
    .join(", ");
const code = (kind: string, text: string) => markup`<pre data-repeat="${kind}">${text}</pre>`;
const names = (all: string[]) =>
  all.map((name, index) => markup`${index > 0 && (index === all.length - 1 ? " and " : ", ")}<code>${name}</code>`);
const started = ({ startedAt }: Entry) => startedAt.replace(/T(\d\d:\d\d:\d\d).*Z/, " $1 UTC");

function throughputRow(entry: Entry): Row {
  const note = started(entry);
  if (!entry.work) return { note, values: [entry.model, { text: "not recorded" }, "", "", "", ""] };
  const { seconds = 0, generatedTokens = 0, evaluatedTokens = 0, reusedTokens = 0 } = entry.work;
  const tokens = [generatedTokens, evaluatedTokens, reusedTokens].map((tokens) => figure(tokens, count));
  const rate = (generatedTokens + evaluatedTokens) / threeDigits(seconds);
  return { note, values: [entry.model, figure(seconds, rough), ...tokens, figure(rate, rough)] };
}

/** Known only if every start recorded its time, and the page shows all that the time went to. */
function trialRate(model: string, { manifest, reports }: AnalysedRun): string | undefined {
  const starts = manifest.history.filter((entry) => entry.model === model);
  const shown = reports.filter((cell) => cell.model === model);
  const isWhole = shown.length === manifest.cells.filter((cell) => cell.model === model).length;
  if (starts.length === 0 || starts.some(({ work }) => !work) || !isWhole) return undefined;
  const seconds = threeDigits(starts.reduce((sum, { work }) => sum + (work?.seconds ?? 0), 0));
  const trials = shown.flatMap(({ arms }) => Object.values(arms)).reduce((sum, arm) => sum + (arm?.n ?? 0), 0);
  const long = seconds >= 90 ? ` (${duration(seconds)})` : "";
  return `${count(trials)} scored trials in ${rough(seconds)} s${long}: ${rough(trials / seconds)} a second`;
}

/** A server shows no weights, so its hash is only of what it says about them. */
function hashesOf({ source, weightsSha256, adapter }: StoredModel): Facts {
  const own = adapter ? { Base: adapter.baseSha256, Adapter: adapter.sha256 } : { Weights: weightsSha256 };
  const known = source.startsWith("server:") ? [] : Object.entries(own);
  return Object.fromEntries(known.map(([name, hash]) => [`${name} (SHA-256)`, names([hash])]));
}

function factsOf(model: StoredModel, run: AnalysedRun, { shorten }: Repeat): Facts {
  const { name, source, quantisation, numerics, template, thinking } = model;
  const starts = run.manifest.history.filter(({ model }) => model === name);
  const distinct = (key: "settings" | "hardware" | "versions") =>
    starts.length > 0 &&
    [...new Set(starts.map((entry) => pairs(entry[key], shorten)))].map((line) => markup`<div>${line}</div>`);
  const own = thinking ? "the think block" : "the visible text";
  const tested = run.reports.flatMap((cell) => (cell.model !== name ? [] : cell.givenChains ? "given chains" : own));
  return {
    Throughput: trialRate(name, run),
    Source: names([shorten(source)]),
    ...hashesOf(model),
    Quantisation: quantisation,
    "Reasoning tested": [...new Set(tested)].join(", and "),
    Numerics: pairs(numerics, shorten),
    "Engine settings": distinct("settings"),
    Hardware: distinct("hardware"),
    Versions: distinct("versions"),
    "Chat template": template
      ? markup`<details><summary>Show it</summary>${code("template", template.source)}</details>`
      : "none",
  };
}

/** What all the models have in common is said once, since the checkpoints of a training differ in little. */
function modelBlocks(models: StoredModel[], run: AnalysedRun, repeat: Repeat) {
  const all = models.map((model) => factsOf(model, run, repeat));
  const common = Object.keys(all[0] ?? {}).filter(
    (term) => all.length > 1 && new Set(all.map((facts) => markup`${facts[term]}`.text)).size === 1,
  );
  const block = (title: string, facts: Facts = {}, shared = false) => {
    const terms = Object.entries(facts).filter(([term, value]) => value && common.includes(term) === shared);
    return (
      terms.length > 0 &&
      markup`<h3>${title}</h3><dl>${terms.map(([term, value]) => markup`<dt>${term}</dt><dd>${value}</dd>`)}</dl>`
    );
  };
  return [block("Every model", all[0], true), models.map(({ name }, at) => block(name, all[at]))];
}

function howToRepeat({ files, commands, beside, cutPaths, programsOwn }: Repeat, manifest: Manifest) {
  const place = beside.length > 0 && markup` in the folder that holds ${names(beside.slice(0, 3))}`;
  const steps =
    files.length === 0
      ? markup`Run this${place}:`
      : markup`Save ${files.length === 1 ? "the file" : `the ${files.length} files`} below${place}. Then run:`;
  const isOld = !manifest.imported && commandsOf(manifest).some(({ directory }) => directory === undefined);
  const cautions = [
    cutPaths.length > 0 && markup`First fill in the folders that this page keeps private: ${names(cutPaths)}.`,
    programsOwn.length > 0 &&
      `A program defined these arms or tasks, and only that program can repeat them: ${programsOwn.join(", ")}.`,
    manifest.models.some(({ stamp }) => stamp) &&
      "This run watched a training. The command tests the checkpoints that have not been deleted since.",
    isOld &&
      "An earlier docot began this folder, and recorded only its last command, with any rewriter by its name in reports.",
    manifest.rewriterSha256 && markup`The rewriter's weights (SHA-256): ${names([manifest.rewriterSha256])}`,
  ];
  return markup`<h3>To repeat it</h3>
    ${commands.length > 0 && markup`<p>${steps}</p>${code("command", commands.join("\n"))}`}
    ${cautions.map((caution) => caution && markup`<p>${caution}</p>`)}
    ${files.map(({ name, text }) => markup`<p class="saves">${saveButton(`Save ${name}`, name, text)}</p>${code("file", text)}`)}`;
}

export function runSection(run: AnalysedRun) {
  const { manifest, reports, reread } = run;
  const { imported } = manifest;
  const repeat = repeatOf(manifest);
  const isShown = (name: string) => reports.some(({ model }) => model === name);
  const head = ["Model", "Seconds", "Generated", "Prompt, evaluated", "Prompt, reused", "Tokens a second"];
  const groups = [{ rows: manifest.history.filter(({ model }) => isShown(model)).map(throughputRow) }];
  const caption = [
    "Tokens, each time that a model was put to work. The rate is of those generated or evaluated, without the time to load.",
  ];
  const throughput = { kind: "throughput", title: "Throughput", head, groups, caption, caveats: [] };
  const facts = imported
    ? markup`<p>The replies were imported, so their weights and speed are not known${imported.unknown.length > 0 && `, nor are these settings: ${imported.unknown.map(flagOf).join(", ")}`}.
        The answers ${reread ? "were read again by docot" : "are as recorded"}.</p>`
    : markup`<h3>Throughput</h3><p>${caption}</p>${bareTable(throughput)}${tableButtons(throughput, reports)}
      ${modelBlocks(
        manifest.models.filter(({ name }) => isShown(name)),
        run,
        repeat,
      )}`;
  return markup`<section id="run"><h2>The run</h2>${howToRepeat(repeat, manifest)}${facts}</section>`;
}
