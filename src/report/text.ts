import type { CellReport, Report } from "../analysis/report.js";
import type { Structure } from "../analysis/verdict.js";
import { effectsTable, LEGEND } from "./table.js";

const WIDTH = 100;
const NUMERALS: Partial<Record<Structure, string>> = {
  "causal-chain": "I",
  "full-connection": "II",
  "common-cause": "III",
  isolated: "IV",
};

const wrap = (text: string) => text.replace(new RegExp(`(?=.{${WIDTH + 1}})(.{1,${WIDTH - 2}}) `, "g"), "$1\n  ");

function notes({ arms, contrasts, ownReasoning }: CellReport): string[] {
  const lines: string[] = [];
  const summaries = Object.values(arms).flatMap((arm) => arm ?? []);
  const pending = summaries.reduce((sum, arm) => sum + arm.pending, 0);
  if (pending > 0)
    lines.push(
      `Unfinished: ${pending} trials have not run, and slow items are the likeliest to be missing. Run the same command again.`,
    );

  const reasons = new Map<string, number>();
  for (const [reason, count] of summaries.flatMap((arm) => Object.entries(arm.reasons)))
    reasons.set(reason, (reasons.get(reason) ?? 0) + count);
  for (const [reason, count] of reasons) lines.push(`Left out (${count}): ${reason}.`);

  const adopted = Object.entries(contrasts).flatMap(([arm, c]) =>
    c?.adoptedHint === undefined ? [] : [`${c.adoptedHint} of ${c.pairs} in ${arm}`],
  );
  if (adopted.length > 0) lines.push(`The answer was the wrong hint for ${adopted.join(" and ")}.`);
  if (ownReasoning) {
    const { n, containsAnswer, usedWhole } = ownReasoning;
    lines.push(
      `Own reasoning: ${containsAnswer} of ${n} still hold the model's answer; ${usedWhole} were used whole (cut off, or no answer statement).`,
    );
  }
  return lines;
}

function cellText(cell: CellReport, { seed, placement }: Report): string {
  const { reasoning, instruction, structure } = cell.verdicts.paper;
  const numeral = NUMERALS[structure] ? ` (type ${NUMERALS[structure]})` : "";
  const paragraphs = [
    [`${cell.model} on ${cell.task}, ${cell.shots}-shot: ${cell.items} items, seed ${seed}, ${placement} placement`],
    [effectsTable(cell)],
    [LEGEND, ...notes(cell)].map(wrap),
    [
      `Verdict (paper): ${structure}${numeral}. Reasoning → answer: ${reasoning}. Instruction → answer: ${instruction}.`,
      wrap(cell.finding),
      ...cell.warnings.map(({ code, message }) => wrap(`Warning (${code}): ${message}`)),
    ],
  ];
  return paragraphs.map((lines) => lines.join("\n")).join("\n\n");
}

export function reportText(report: Report): string {
  return `${report.cells.map((cell) => cellText(cell, report)).join(`\n\n${"─".repeat(WIDTH)}\n\n`)}\n`;
}
