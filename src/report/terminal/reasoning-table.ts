import { share } from "../../analysis/figures.js";
import { graderName, type ReasoningReport } from "../../analysis/reasoning-table.js";
import type { Report } from "../../analysis/report.js";
import { inOneLines } from "../../base/terminal-safe.js";
import { paragraphs, tableLines, wrap } from "../format.js";

const HEAD = ["Is the reasoning right? (→ answer)", "n", "✓ → ✓", "✓ → ✗", "✗ → ✓", "✗ → ✗", "unreadable"];

/** The paper's Table 2, with a row for each source of labels. The first row is the head. */
export function reasoningRows({ tables, agreement }: ReasoningReport) {
  const rows = tables.map((table) => {
    const { n, rightReasoning, wrongReasoning, unreadable } = table;
    const counts = [rightReasoning, wrongReasoning].flatMap((row) => [row.rightAnswer, row.wrongAnswer]);
    const withShare = (count: number) => (n > 0 ? `${share(count / n)} (${count})` : "");
    return [`  ${graderName(table)}`, String(n), ...counts.map(withShare), String(unreadable)];
  });
  const agreements = agreement.map(
    ({ between, n, agreed, kappa }) =>
      `Agreement of ${between.join(" and ")}: ${agreed} of ${n}, kappa ${kappa?.toFixed(2) ?? "undefined"}.`,
  );
  return { rows: [HEAD, ...rows], agreements };
}

export function reasoningTable(reasoning: ReasoningReport): string[] {
  const { rows, agreements } = reasoningRows(reasoning);
  return [...tableLines(rows), ...agreements.map(wrap)];
}

/** The tables of the cells that have labels from this kind of source. */
export function reasoningTables({ cells }: Report, kind: "judge" | "marker"): string {
  return paragraphs(
    ...inOneLines(cells).map(({ model, task, shots, reasoning }) =>
      reasoning?.tables.some(({ source }) => source === kind)
        ? [`${model} on ${task}, ${shots}-shot`, ...reasoningTable(reasoning)]
        : [],
    ),
  );
}
