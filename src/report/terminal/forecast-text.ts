import { POWER } from "../../analysis/stats/power.js";
import { duration } from "../../base/duration.js";
import { inOneLines } from "../../base/terminal-safe.js";
import type { Case, CellForecast, Forecast } from "../../tools/forecast/forecast.js";
import { type Sensitivity, TWO_WAY_FLIPS } from "../../tools/forecast/sensitivity.js";
import { paragraphs, percent, tableLines, wrap } from "../format.js";

const HEAD = ["", "items", "trials", "to run", "prompt tokens", "not cached", "reply tokens", "time"];

const whole = (value: number) => value.toLocaleString("en");
const roughly = (value: number) => whole(Number(value.toPrecision(2)));
const share = (value: number | null) =>
  value === null ? "more than these items can show" : value.toFixed(value < 0.01 ? 4 : 3);

function row(label: string, cells: Case[]): string[] {
  const sum = (of: (cell: Case) => number) => cells.reduce((total, cell) => total + of(cell), 0);
  return [
    label,
    ...[sum((c) => c.items), sum((c) => c.trials), sum((c) => c.toRun)].map(whole),
    roughly(sum((c) => c.evaluatedTokens + c.reusedTokens)),
    roughly(sum((c) => c.evaluatedTokens)),
    roughly(sum((c) => c.generatedTokens)),
    cells.some(({ seconds }) => seconds === null) ? "unknown" : duration(sum((c) => c.seconds ?? 0)),
  ];
}

function rowsOf(label: string, cells: CellForecast[]): string[][] {
  const cases = cells.flatMap(({ settling }) => settling ?? []);
  if (cases.length === 0) return [row(label, cells)];
  const all = { text: "every answer changes", cases: cases.map(({ allChange }) => allChange) };
  const none = { text: "no answer changes", cases: cases.map(({ noneChange }) => noneChange) };
  const trials = ({ cases }: typeof all) => cases.reduce((sum, one) => sum + one.trials, 0);
  const [best, other] = trials(all) <= trials(none) ? [all, none] : [none, all];
  return [
    [label, ...HEAD.slice(1).map(() => "")],
    row(`  best case: ${best.text}`, best.cases),
    row(`  if ${other.text}`, other.cases),
    row("  worst case: never settled", cells),
  ];
}

function thinkingLines(cells: CellForecast[]): string[] {
  const lines = cells.flatMap(({ model, task, thinking: { tokens, measured, byName } }) => {
    if (tokens === undefined) return byName ? `${model} is taken not to think. If it does, add --thinking on.` : [];
    if (measured) return `${model} has thought for about ${roughly(tokens)} tokens a reply on ${task}.`;
    const thinks = byName ? "is taken from its name to think" : "thinks";
    return `${model} ${thinks}, for a guess of ${whole(tokens)} tokens a reply. A small run into the same folder measures that.`;
  });
  return [...new Set(lines)];
}

function sensitivityLines({ task, items, independentItems, paper, strict }: Sensitivity, { rule }: Forecast): string[] {
  const clustered = independentItems < items ? ` (at worst ${independentItems} independent ones)` : "";
  return [
    `The smallest effect that ${items} items of ${task}${clustered} detect, with ${percent(POWER)} power:`,
    `  accuracy test, change in accuracy: ${share(paper.oneWay)}; if a further ${percent(TWO_WAY_FLIPS)} of items flip each way, ${share(paper.twoWay)}`,
    ...strict.map(({ edge, present, itemsForAbsent }) => {
      const absent = `"absent" (under ${rule.margin}) takes ${whole(itemsForAbsent)} items or more`;
      return `  changed-answer test, dependence on the ${edge}: ${share(present)}; ${absent}`;
    }),
  ];
}

export function forecastText(forecast: Forecast): string {
  const { cells, cores, wantsGpu, sensitivity } = inOneLines(forecast);
  const rows = cells.flatMap((cell) => rowsOf(`${cell.model} on ${cell.task}, ${cell.shots}-shot`, [cell]));
  const gpu = wantsGpu ? "it is NOT for the GPU that you asked for, which" : "a GPU";
  const speed = cells.every((cell) => cell.speedMeasured)
    ? "The time is at the speed of this folder's earlier trials."
    : `A local model's time is a guess from its size, for ${cores} CPU cores; ${gpu} is many times faster. After a small run into the same folder, its measured speed is used.`;
  return paragraphs(
    tableLines([HEAD, ...rows, ...(cells.length > 1 ? rowsOf("all", cells) : [])]),
    [wrap(`Nothing was run. Tokens are estimates, for replies as long as a worked example. ${speed}`)],
    thinkingLines(cells).map(wrap),
    ...sensitivity.map((one) => sensitivityLines(one, forecast)),
  );
}
