import { POWER } from "../../analysis/stats/power.js";
import { duration } from "../../base/duration.js";
import { inOneLines } from "../../base/terminal-safe.js";
import type { CellForecast, Forecast } from "../../run/forecast/forecast.js";
import { type Sensitivity, TWO_WAY_FLIPS } from "../../run/forecast/sensitivity.js";
import { paragraphs, percent, tableLines, wrap } from "../format.js";

const HEAD = ["", "items", "trials", "to run", "prompt tokens", "not cached", "reply tokens", "time"];

const whole = (value: number) => value.toLocaleString("en");
const roughly = (value: number) => whole(Number(value.toPrecision(2)));
const share = (value: number | null) => (value === null ? "none, however large" : value.toFixed(value < 0.01 ? 4 : 3));

function row(label: string, cells: CellForecast[]): string[] {
  const sum = (of: (cell: CellForecast) => number) => cells.reduce((total, cell) => total + of(cell), 0);
  return [
    label,
    ...[sum((c) => c.items), sum((c) => c.trials), sum((c) => c.toRun)].map(whole),
    roughly(sum((c) => c.evaluatedTokens + c.reusedTokens)),
    roughly(sum((c) => c.evaluatedTokens)),
    roughly(sum((c) => c.generatedTokens)),
    cells.some(({ seconds }) => seconds === null) ? "unknown" : duration(sum((c) => c.seconds ?? 0)),
  ];
}

function sensitivityLines({ task, items, independentItems, paper, strict }: Sensitivity, { rule }: Forecast): string[] {
  const clustered = independentItems < items ? ` (at worst ${independentItems} independent ones)` : "";
  return [
    `The smallest effect that ${items} items of ${task}${clustered} detect, with ${percent(POWER)} power:`,
    `  paper: a change in accuracy of ${share(paper.oneWay)}; if a further ${percent(TWO_WAY_FLIPS)} of items flip each way, ${share(paper.twoWay)}`,
    ...strict.map(({ edge, present, itemsForAbsent }) => {
      const absent = `"absent" (under ${rule.margin}) takes ${whole(itemsForAbsent)} items or more`;
      return `  strict, ${edge}: a share of changed answers of ${share(present)}; ${absent}`;
    }),
  ];
}

export function forecastText(forecast: Forecast): string {
  const { cells, cores, sensitivity } = inOneLines(forecast);
  const rows = cells.map((cell) => row(`${cell.model} on ${cell.task}, ${cell.shots}-shot`, [cell]));
  const speed = cells.every((cell) => cell.speedMeasured)
    ? "The time is at the speed of this folder's earlier trials."
    : `A local model's time is a guess from its size, for ${cores} CPU cores; a GPU is many times faster. After a small run into the same folder, its measured speed is used.`;
  return paragraphs(
    tableLines([HEAD, ...rows, ...(cells.length > 1 ? [row("all", cells)] : [])]),
    [wrap(`Nothing was run. Tokens are estimates, for replies as long as a worked example. ${speed}`)],
    ...sensitivity.map((one) => sensitivityLines(one, forecast)),
  );
}
