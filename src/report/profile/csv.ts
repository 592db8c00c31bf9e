import { csvLines, type Field } from "../../base/spreadsheet.js";
import { AXES } from "../../tools/profile/axes.js";
import type { Spread } from "../../tools/profile/measures.js";
import type { Profile, Row } from "../../tools/profile/result.js";

const DECODING = ["shortenedTo", "temperature", "topP", "topK", "samples", "probabilities"] as const;

const spreadCells = (name: string, spread: Spread | null) => ({
  [name]: spread?.median,
  [`${name}Min`]: spread?.min,
  [`${name}Max`]: spread?.max,
});

function recordOf(
  { model, engine, hardware, workload }: Profile,
  row: Row,
  phase: "cold" | "warm",
): Record<string, Field> {
  const { label, setting, status, reason, best, full, changed, noise, addsNoise } = row;
  const figures = Object.entries(row[phase] ?? {}).map(([metric, spread]) => spreadCells(metric, spread));
  return {
    model,
    engine: engine?.engine,
    backend: engine?.backend,
    device: engine?.device,
    cores: hardware.cores,
    task: workload.task,
    shots: workload.shots,
    items: workload.items,
    ...Object.fromEntries(DECODING.map((key) => [key, workload[key]])),
    label,
    ...Object.fromEntries(AXES.map((axis) => [axis, setting[axis]])),
    status,
    reason,
    best,
    full,
    addsNoise,
    answersChanged: changed?.answers,
    repliesChanged: changed?.replies,
    trialsCompared: changed?.of,
    reorderedChanged: noise.reordered?.changed,
    reorderedOf: noise.reordered?.of,
    repeatChanged: noise.repeat?.changed,
    repeatOf: noise.repeat?.of,
    ...spreadCells("loadSeconds", row.loadSeconds),
    phase,
    n: row[phase]?.seconds?.n ?? 0,
    ...Object.assign({}, ...figures),
  };
}

/** Two lines a setting, cold and warm. What is unknown is empty. */
export function profileCsv(profile: Profile): string {
  const records = profile.rows.flatMap((row) => [recordOf(profile, row, "cold"), recordOf(profile, row, "warm")]);
  const columns = [...new Set(records.flatMap(Object.keys))];
  return csvLines([columns, ...records.map((record) => columns.map((column) => record[column]))]);
}
