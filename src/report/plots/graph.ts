import type { CellReport } from "../../analysis/cell-report.js";
import type { StrictEdge, StrictVerdict } from "../../analysis/verdicts/strict.js";
import { TEST_NAMES } from "../format.js";
import { markup } from "./markup.js";
import { COLOURS, FONT } from "./svg.js";

const PANEL = 220;
/** Each state has its own line and its word, so that colour is never the only sign. */
const LINES: Record<StrictEdge, { width: number; dashes: string; opacity: number; head: boolean }> = {
  present: { width: 3.5, dashes: "none", opacity: 1, head: true },
  inconclusive: { width: 2, dashes: "5 4", opacity: 0.85, head: true },
  absent: { width: 1.5, dashes: "1.5 4", opacity: 0.9, head: false },
  untested: { width: 0, dashes: "none", opacity: 0, head: false },
};

const node = (name: string, x: number, y: number) => markup`
  <rect x="${x - 42}" y="${y - 13}" width="84" height="26" rx="13" fill="none" stroke="currentColor" stroke-opacity="0.45"/>
  <text x="${x}" y="${y + 4}">${name}</text>`;

/** `side` is -1 for the edge on the left, and 1 for that on the right. */
function edge(state: StrictEdge, side: number, own: string) {
  const { width, dashes, opacity, head } = LINES[state];
  const colour = head ? own : COLOURS.grey;
  return markup`
    <g transform="translate(${side * 6},132) rotate(${side * 28})" opacity="${opacity}">
      <path d="M0,-60V${head ? -11 : -3}" stroke="${colour}" stroke-width="${width}" stroke-dasharray="${dashes}"/>
      ${head && markup`<path d="M0,-1L-6,-13H6Z" fill="${colour}"/>`}
    </g>
    <text x="${side * 26}" y="119" text-anchor="${side < 0 ? "end" : "start"}" font-weight="${state === "present" ? 650 : 400}">${state}</text>`;
}

function panel(title: string, { reasoning, instruction, structure }: StrictVerdict, index: number) {
  return markup`<g transform="translate(${PANEL * (index + 0.5)},0)">
    <text y="13" fill-opacity="0.7">${title}</text>
    <text y="33" font-size="14" font-weight="650">${structure}</text>
    ${node("Instruction", -56, 62)}${node("Reasoning", 56, 62)}${node("Answer", 0, 147)}
    <path d="M-12,62H11M5,58L11,62L5,66" fill="none" stroke="${COLOURS.grey}" stroke-width="1.5"/>
    ${edge(instruction, -1, COLOURS.orange)}${edge(reasoning, 1, COLOURS.blue)}
  </g>`;
}

/** The causal graph under each of the two verdicts. */
export function graphSvg({ verdicts }: CellReport): string {
  const rules = ["strict", "paper"] as const;
  const spoken = rules.map((rule) => {
    const { structure, reasoning, instruction } = verdicts[rule];
    return `${TEST_NAMES[rule]}: ${structure}. Reasoning to answer: ${reasoning}. Instruction to answer: ${instruction}.`;
  });
  return markup`<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="${spoken.join(" ")}"
    width="${2 * PANEL}" height="166" viewBox="0 0 ${2 * PANEL} 166"
    font-family="${FONT}" font-size="12" text-anchor="middle" fill="currentColor">
    <path d="M${PANEL},2V164" stroke="currentColor" stroke-opacity="0.15"/>
    ${rules.map((rule, index) => panel(TEST_NAMES[rule], verdicts[rule], index))}
  </svg>`.text;
}
