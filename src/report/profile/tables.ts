import type { Metric, Spread } from "../../tools/profile/measures.js";
import type { Count } from "../../tools/profile/noise.js";
import { isStarred, type Row } from "../../tools/profile/result.js";
import { tableLines } from "../format.js";

/** A heading, and what the figure is multiplied by. */
type Columns = Partial<Record<Metric, [string, number]>>;

export const SPEED: Columns = {
  trialsPerSecond: ["trials/s", 1],
  replyTokensPerSecond: ["reply tok/s", 1],
  prefillTokensPerSecond: ["prefill tok/s", 1],
  decodeTokensPerSecond: ["decode tok/s", 1],
  requestPrefillTokensPerSecond: ["prefill tok/s*", 1],
  requestDecodeTokensPerSecond: ["decode tok/s*", 1],
};
export const BATCH: Columns = {
  fullShare: ["full %", 100],
  occupancy: ["occupancy %", 100],
  hostShare: ["host %", 100],
};
export const LATENCY: Columns = {
  ttftP50Seconds: ["TTFT p50 ms", 1000],
  ttftP95Seconds: ["TTFT p95 ms", 1000],
  tpotP50Seconds: ["TPOT p50 ms", 1000],
  tpotP95Seconds: ["TPOT p95 ms", 1000],
};
export const WORK: Columns = {
  evaluatedTokens: ["evaluated", 1],
  reusedTokens: ["reused", 1],
  generatedTokens: ["generated", 1],
  peakRamBytes: ["RAM MB", 1e-6],
  peakVramBytes: ["VRAM MB", 1e-6],
};

const BAR_WIDTH = 12;
const LABEL_WIDTH = 28;

export const figure = (value: number) =>
  value >= 100 || Number.isInteger(value) ? value.toFixed(0) : value.toPrecision(3);

/** The median, with half the range as a share of it. */
function spreadText(spread: Spread | null | undefined, scale = 1): string {
  if (!spread) return "-";
  const { median, min, max, n } = spread;
  const half = median === 0 ? 0 : Math.round((50 * (max - min)) / median);
  return figure(median * scale) + (n > 1 ? ` ±${half}%`.padEnd(5) : " ".repeat(5));
}

const countText = (count: Count | null) => (count ? `${count.changed}/${count.of}` : "-");

/** One line for each setting's cold runs, and one for its warm. Columns that no row knows are left out. */
export function figureLines(rows: Row[], columns: Columns): string[] {
  const lines = rows.flatMap((row, index) =>
    (["cold", "warm"] as const).flatMap((phase) => (row[phase] ? { index, phase, figures: row[phase] } : [])),
  );
  const known = (Object.entries(columns) as [Metric, [string, number]][]).filter(([metric]) =>
    lines.some(({ figures }) => figures[metric]),
  );
  if (known.length === 0) return [];
  const body = lines.map(({ index, phase, figures }) => [
    `${index + 1} ${phase}`,
    String(figures.seconds?.n),
    ...known.map(([metric, [, scale]]) => spreadText(figures[metric], scale)),
  ]);
  return tableLines([["", "n", ...known.map(([, [heading]]) => heading)], ...body]);
}

/** A label's parts, on as many lines as they need. */
export const labelLines = (label: string) =>
  label.replace(new RegExp(`(?=.{${LABEL_WIDTH + 1}})(.{1,${LABEL_WIDTH - 1}},) `, "g"), "$1\n");

export function summaryLines(rows: Row[]): string[] {
  const speedOf = (row: Row) => row.warm?.trialsPerSecond?.median ?? 0;
  const fastest = Math.max(...rows.map(speedOf));
  const body = rows.map((row, index) => {
    const bar = "█".repeat(Math.ceil((BAR_WIDTH * speedOf(row)) / (fastest || 1)));
    return [
      `${index + 1}${isStarred(row, rows) ? "*" : row.addsNoise ? "!" : ""}${row.full === false ? "?" : ""}`,
      labelLines(row.label),
      row.status === "ok" ? bar : row.status,
      spreadText(row.warm?.trialsPerSecond),
      String(row.warm?.seconds?.n ?? 0),
      spreadText(row.loadSeconds),
      countText(row.changed && { changed: row.changed.answers, of: row.changed.of }),
      countText(row.noise.reordered),
      countText(row.noise.repeat),
    ];
  });
  return tableLines([["", "setting", "warm", "trials/s", "n", "load s", "answers", "order", "repeat"], ...body], 3);
}
