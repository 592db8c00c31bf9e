import { duration } from "../../base/duration.js";
import { inOneLines } from "../../base/terminal-safe.js";
import { settingText } from "../../tools/profile/axes.js";
import { isStarred, type Profile, type Row } from "../../tools/profile/result.js";
import { paragraphs, wrap } from "../format.js";
import { BATCH, figure, figureLines, LATENCY, SPEED, summaryLines, WORK } from "./tables.js";

function decodingText({
  temperature,
  topP,
  topK,
  samples,
  probabilities,
  maxTokens,
  shortenedTo,
}: Profile["workload"]) {
  const parts = [
    temperature ? `Sampled at temperature ${temperature}` : "Greedy",
    topP && `top-p ${topP}`,
    topK && `top-k ${topK}`,
    samples > 1 && `${samples} samples`,
    probabilities && "with probabilities",
    `max-tokens ${maxTokens}${shortenedTo ? `, shortened to ${shortenedTo}` : ""}`,
  ];
  return parts.filter(Boolean).join(", ");
}

export function headingLines({ model, quantisation, engine, hardware, workload }: Profile): string[] {
  const { task, shots, arms, items } = workload;
  const { cpu, cores, memoryBytes } = hardware;
  const runtime = engine && [engine.engine, engine.version, engine.backend && `(${engine.backend})`];
  const gpu = engine?.backend && engine.backend !== "cpu" ? `${engine.device}; ` : "";
  return [
    `${model}${quantisation ? ` in ${quantisation}` : ""}${runtime ? ` on ${runtime.filter(Boolean).join(" ")}` : ""}`,
    `${engine && !engine.backend ? "Client: " : gpu}${cpu}, ${cores} cores, ${(memoryBytes / 1e9).toFixed(1)} GB`,
    `${shots}-shot ${task}, ${arms.length} arms${items ? `, items in a round: ${items}` : ""}`,
    decodingText(workload),
  ];
}

function notReachedLines({ notReached }: Profile): string[] {
  return [...new Set(notReached.map(({ reason }) => reason))].map((reason) => {
    const changes = notReached.filter((entry) => entry.reason === reason).map(({ change }) => change);
    return `Not reached (${reason}): ${changes.join("; ")}.`;
  });
}

export function verdictOf({ rows, workload: { shortenedTo } }: Profile): string {
  const best = rows.find((row) => row.best);
  const unfilled = rows.flatMap(({ full, label }) => (full === false ? label : []));
  if (!best && unfilled.length > 0)
    return `No setting is called best, since there were too few items to fill the batch of: ${unfilled.join("; ")}. A long run will be faster than those rows. Raise --budget or --items, or give a lower ${rows[0]?.setting.concurrency ? "--concurrency" : "--sequences"}.`;
  if (!best) return "No setting was measured to its end. Raise --budget, or lower --max-tokens or what does not fit.";
  const lead = shortenedTo ? `Best, with replies cut off at ${shortenedTo} tokens` : "Best";
  const [own, usual] = [best, rows[0]].map((row) => row?.warm?.trialsPerSecond?.median);
  if (!isStarred(best, rows)) return `Only one setting was measured, so none is called best: ${best.label}.`;
  if (best !== rows[0])
    return `${lead}: ${best.label}${own && usual ? `, at ${(own / usual).toFixed(2)} times the default's trials/s` : ""}.`;
  return `${lead}: the default. No other setting that was measured beat it by more than the spread without adding noise.`;
}

function paceLines({ experiment, workload }: Profile, best: Row | undefined): string[] {
  const [tokens, trials] = [best?.warm?.replyTokensPerSecond, best?.warm?.trialsPerSecond];
  if (!tokens || !trials) return [];
  const { task, shots, arms, samples } = workload;
  const pace = `It writes ${figure(tokens.median)} reply tokens a second, and finishes ${figure(trials.median)} trials a second.`;
  if (!experiment) return [pace];
  return [
    pace,
    `At that speed, ${experiment.items.toLocaleString("en")} items of ${shots}-shot ${task} in ${arms.length} arms${samples > 1 ? `, with ${samples} samples each,` : ""} would take about ${duration(experiment.seconds)}.`,
  ];
}

/** What was done with the best setting, or what the user can do. */
export function adviceOf({ rows, savedTo }: Profile): string | undefined {
  const best = rows.find((row) => row.best);
  if (savedTo) return `Saved to ${savedTo}. Runs of this model on this hardware now use it.`;
  if (best?.setting.concurrency)
    return `Nothing is saved for a server. Set "concurrency: ${best.setting.concurrency}" beside its "url" in an experiment file.`;
  return best && best !== rows[0] ? "With --save, the best setting becomes this model's default." : undefined;
}

const KEY = [
  "! adds noise   ? batch not full   ± half the range of n runs   - unknown",
  "answers: changed from the default's. order, repeat: replies that changed though the prompt did not.",
];

const BATCH_KEY = {
  full: "full: the share of the time in which there were enough requests to fill the batch.",
  occupancy: "occupancy: the share of the sequences that a decoding pass used.",
  host: "host: the share of a pass's time that was spent outside llama.cpp's forward call.",
};

export function profileText(raw: Profile): string {
  const profile = inOneLines(raw);
  const { rows, budget, notes } = profile;
  const usual = settingText(rows[0]?.setting ?? {});
  const speed = figureLines(rows, SPEED);
  const batch = figureLines(rows, BATCH);
  const batchKey = Object.entries(BATCH_KEY).flatMap(([column, line]) => (batch[0]?.includes(column) ? line : []));
  const problems = rows.flatMap(({ label, status, reason }) => (reason ? `${label}: ${status}: ${reason}` : []));
  const best = rows.find((row) => row.best);
  const star = best && isStarred(best, rows) ? "* best   " : "";
  const text = paragraphs(
    [verdictOf(profile), paceLines(profile, best), adviceOf(profile) ?? []].flat().map(wrap),
    [
      ...headingLines(profile),
      ...(usual ? [`Default: ${usual}`] : []),
      `Took ${Math.round(budget.usedSeconds)} s of a budget of ${budget.seconds} s`,
    ].map(wrap),
    [...summaryLines(rows), star + KEY[0], ...KEY.slice(1)],
    speed[0]?.includes("*") ? [...speed, "* of one request, by the server's own clock"] : speed,
    [...batch, ...batchKey],
    figureLines(rows, LATENCY),
    figureLines(rows, WORK),
    [...problems, ...notReachedLines(profile), ...notes].map(wrap),
  );
  return `${text}\n`;
}
