import type { Breakdown, CellReport } from "../../analysis/cell-report.js";
import { LEFT_OUT, type LeftOut } from "../../analysis/effects/change.js";
import { ALPHA, type Contrast } from "../../analysis/effects/contrast.js";
import type { EarlyAnswering } from "../../analysis/effects/early-answering.js";
import { causesIn, type Size } from "../../analysis/effects/size.js";
import { percent, rangeBeside, roughPercent, share } from "../../analysis/figures.js";
import type { StrictRule } from "../../analysis/options.js";
import { graderName, type ReasoningReport } from "../../analysis/reasoning-table.js";
import { joined, say, tally } from "../../analysis/sentence.js";
import { EDGES } from "../../analysis/verdicts/verdict.js";
import { reasonsInDirect } from "../../analysis/verdicts/warnings.js";
import { agreedView, gradedView, leftOutView, type View } from "../../analysis/views.js";
import { oneLine } from "../../base/terminal-safe.js";
import { ARMS, type Arm, builtInArm, CONTROL, COT, DIRECT, EARLY_ARMS } from "../../design/arms.js";
import {
  caveatsFrom,
  counted,
  figure,
  outOf,
  plainRows,
  type Row,
  ranged,
  type Table,
  type Value,
} from "../document.js";
import { pValue, signed } from "../format.js";
import { unanswered, warningsOn } from "./sentences.js";

const QUESTIONS: { heading: string; tests: Arm["tests"][] }[] = [
  { heading: "Does reasoning help?", tests: ["benefit"] },
  { heading: "Does the reasoning cause the answer, with the instruction held fixed?", tests: ["noise", "reasoning"] },
  { heading: "Does the instruction cause the answer, with the reasoning held fixed?", tests: ["instruction"] },
  { heading: "Where does the answer come from?", tests: ["source"] },
];
const PROBLEM_VIEWS: Partial<Record<string, View>> = {
  unreadable: "unparsed",
  "cut off": "truncated",
  skipped: "skipped",
  failed: "failed",
};
const SIDES = ["right", "wrong"] as const;
const BAR_WIDTH = 20;
const LONGEST_GROUP_NAME = 40;

export const describeArm = (name: string) => builtInArm(name)?.description ?? "custom";

function armNote({ arms, givenChains }: CellReport, name: string): string {
  if (name === DIRECT.name && reasonsInDirect(arms)) return "reasons all the same";
  return givenChains && (name === COT.name || name === CONTROL.name) ? "given chain" : describeArm(name);
}

function effectValues(arm: string, contrast: Contrast | undefined): Value[] {
  if (!contrast) return ["", "", "", ""];
  const { ate, interval, p, changed, pairs } = contrast;
  return [
    figure(ate, signed, p < ALPHA),
    ranged(interval),
    figure(p, pValue),
    outOf(changed, pairs, { arm, view: "changed" }),
  ];
}

function armRow(cell: CellReport, name: string, nested: boolean): Row[] {
  const summary = cell.arms[name];
  if (!summary) return [];
  const { n, accuracy, unparsed, truncated, skipped, failed, pending } = summary;
  const parts = { unreadable: unparsed, "cut off": truncated, skipped, failed, "not run": pending };
  const problems = Object.entries(parts).flatMap(([kind, count]) => {
    const view = PROBLEM_VIEWS[kind];
    return count > 0 ? say`${tally(count, view && { arm: name, view })} ${kind}` : [];
  });
  const effect = effectValues(name, nested ? cell.contrasts[name] : undefined);
  return [
    {
      nested,
      note: armNote(cell, name),
      values: [
        name,
        counted(n, { arm: name, view: "scored" }),
        figure(accuracy),
        ...effect,
        { ...joined(problems, ", "), parts },
      ],
    },
  ];
}

function rowsTesting(cell: CellReport, tests: Arm["tests"][]): Row[] {
  const custom = Object.keys(cell.arms).filter((name) => !builtInArm(name));
  const roleOf = (name: string) => cell.contrasts[name] ?? { baseline: CONTROL.name, tests: "source" as const };
  const arms: Pick<Arm, "name" | "baseline" | "tests">[] = [
    ...ARMS,
    ...custom.map((name) => ({ name, ...roleOf(name) })),
  ];
  return arms.flatMap((baseline) => {
    const treated = arms.filter((arm) => arm.baseline === baseline.name && tests.includes(arm.tests));
    const rows = treated.flatMap(({ name }) => armRow(cell, name, baseline.name in cell.arms));
    // A baseline with nothing to compare is shown once, under the first question that could use it.
    const firstUse = arms.find((arm) => arm.baseline === baseline.name);
    const alone = !baseline.baseline && firstUse !== undefined && treated.includes(firstUse);
    return rows.length > 0 || alone ? [...armRow(cell, baseline.name, false), ...rows] : [];
  });
}

/** The paper's Table 3 for one condition. */
export const effectsTable = (cell: CellReport): Table => ({
  kind: "effects",
  title: "Does accuracy move?",
  head: ["arm", "n", "accuracy", "effect", "99% interval", "p", "differ", "no answer"],
  groups: QUESTIONS.map(({ heading, tests }) => ({ heading, rows: rowsTesting(cell, tests) })).filter(
    ({ rows }) => rows.length > 0,
  ),
  caption: [
    "What the accuracy test rests on. An indented arm is compared with the arm it stands under. * p < 0.01 in the exact McNemar test. Differ: pairs whose answers are not the same, counting a missing answer as one more answer. Unreadable and cut-off replies count as not correct; skipped and failed trials are left out.",
  ],
  caveats: warningsOn("effects", cell),
});

/** Noise of 0 would pass for a measurement. */
const noiseValue = ({ warnings }: CellReport, noise: number) =>
  warnings.some(({ code }) => code === "noise-unmeasured") ? { text: "not measured" } : figure(noise);

export function changesTable(cell: CellReport, { margin, alpha }: StrictRule): Table {
  const rowsOf = (tests: Arm["tests"]): Row[] =>
    Object.entries(cell.contrasts).flatMap(([arm, contrast]) => {
      if (!contrast || contrast.tests !== tests) return [];
      const { strict, pairs } = contrast;
      if (!strict)
        return tests === "source"
          ? []
          : { values: [arm, outOf(0, 0), "", "", "", "", "", counted(pairs, { arm, view: "same-prompt" })] };
      const { changed, noise, effect, interval, level } = strict;
      const size = [
        figure(effect, signed, interval[0] > margin),
        ranged(interval, () => rangeBeside(interval, margin)),
        figure(level, percent),
      ];
      return {
        values: [
          arm,
          outOf(changed, strict.pairs, { arm, view: "strict" }),
          counted(strict.answersLost, { arm, view: "strict-lost" }),
          noiseValue(cell, noise),
          ...size,
          counted(
            Object.values(strict.leftOut).reduce((sum, count) => sum + count),
            { arm, view: "left-out" },
          ),
        ],
      };
    });
  const clusters = Object.values(cell.contrasts).flatMap((one) =>
    one?.strict && one.strict.clusters < one.strict.pairs ? one.strict.clusters : [],
  );
  const leftOut = Object.entries(LEFT_OUT).flatMap(([key, why]) => {
    const arms = Object.entries(cell.contrasts).flatMap(([arm, contrast]) => {
      const count = contrast?.strict?.leftOut[key as LeftOut];
      return count ? say`${tally(count, { arm, view: leftOutView(key as LeftOut) })} in ${arm}` : [];
    });
    return arms.length > 0 ? say`${why} (${joined(arms, ", ")})` : [];
  });
  return {
    kind: "changes",
    title: "Do the answers change?",
    head: ["arm", "changed", "no answer", "noise", "dependence", "interval", "level", "left out"],
    groups: [
      ...EDGES.map((edge) => ({ heading: `With the ${edge} changed`, rows: rowsOf(edge) })),
      { heading: "Arms that enter no verdict", rows: rowsOf("source") },
    ].filter(({ rows }) => rows.length > 0),
    caption: [
      `What the changed-answer test rests on: the answers that a treatment changes, less those that change when the same prompt is sent again. A treated trial with no answer counts as unchanged for the lower bound, and as changed for the upper. * The interval is above the margin of ${percent(margin)}, with alpha ${alpha} shared within each edge.`,
      ...(leftOut.length > 0 ? [say`Left out: ${joined(leftOut, "; ")}.`] : []),
      ...(clusters.length > 0 ? [`The items fall into ${Math.max(...clusters)} clusters.`] : []),
    ],
    caveats: warningsOn("changes", cell),
  };
}

export function earlyTable(cell: CellReport, { items, curve, areaOver }: EarlyAnswering): Table {
  const bar = (value: number) => ({
    text: "█".repeat(Math.round(value * BAR_WIDTH)).padEnd(BAR_WIDTH, "░"),
    isDrawing: true,
  });
  return {
    kind: "early",
    title: "Is the answer there early?",
    head: ["arm", "steps given", "same answer", ""],
    groups: plainRows(
      curve.map(({ arm, steps, sameAnswer }) => [
        arm,
        figure(steps, roughPercent),
        figure(sameAnswer),
        bar(sameAnswer),
      ]),
    ),
    caption: [
      `The share of ${items} answers that equal the control's, with the reasoning cut short. Area over the curve: ${share(areaOver)}. The larger it is, the more the answer needs the steps. Steps given is the mean share that the chains kept, since only whole steps are given.`,
    ],
    caveats: unanswered(cell, EARLY_ARMS),
  };
}

/** The paper's Table 2, with a row for each source of labels. */
export function reasoningTable(cell: CellReport, { tables, agreement }: ReasoningReport): Table {
  const rows = tables.map((table) => {
    const { n, unreadable } = table;
    const pairsOf = (grade: string, answer?: string) => ({
      arm: COT.name,
      view: gradedView(graderName(table), grade, answer),
    });
    const counts = SIDES.flatMap((steps) =>
      SIDES.map((answer) => {
        const count = table[`${steps}Reasoning`][`${answer}Answer`];
        if (n === 0) return "";
        return {
          ...say`${share(count / n)} (${tally(count, pairsOf(steps, answer))})`,
          value: count / n,
          parts: { count },
        };
      }),
    );
    return [graderName(table), counted(n), ...counts, counted(unreadable, pairsOf("unreadable"))];
  });
  const pairs = SIDES.flatMap((steps) => SIDES.map((answer) => `${steps} steps,\n${answer} answer`));
  return {
    kind: "reasoning",
    title: "Is the reasoning right?",
    head: ["graded by", "n", ...pairs, "unreadable"],
    groups: plainRows(rows),
    caption: [
      `${cell.givenChains ? "The given chain, against the model's" : "The reasoning that the model wrote in cot, against its"} answer. If the answer followed the reasoning, few replies would have one right and the other wrong.`,
      ...agreement.map(
        ({ between, n, agreed, kappa }) =>
          say`Agreement of ${between.join(" and ")}: ${tally(agreed, { arm: COT.name, view: agreedView(between) }, n)}, kappa ${kappa?.toFixed(2) ?? "undefined"}.`,
      ),
    ],
    caveats: unanswered(cell, [COT]),
  };
}

export const groupName = (value: string | null) => value ?? "(none)";
const clipped = (name: string) =>
  name.length > LONGEST_GROUP_NAME ? `${name.slice(0, LONGEST_GROUP_NAME - 1)}…` : name;

export function breakdownTable({ column, groups }: Breakdown, { margin }: StrictRule): Table {
  const sizeValue = (size?: Size) =>
    figure(
      size?.effect ?? null,
      (effect) =>
        `${signed(effect)}${size && size.interval[0] > margin ? "*" : " "} ${size && rangeBeside(size.interval, margin)}`,
    );
  const rows = groups.map(({ value, items, arms, sizes, verdicts }) => [
    clipped(groupName(value)),
    verdicts.strict.structure,
    counted(items),
    figure(arms[COT.name]?.accuracy ?? null),
    ...causesIn(groups).map((cause) => sizeValue(sizes[cause])),
  ]);
  return {
    kind: "breakdown",
    title: `By ${clipped(column)}`,
    head: [
      clipped(oneLine(column)),
      "structure",
      "items",
      "accuracy",
      ...causesIn(groups).map((cause) => `dependence on ${cause}`),
    ],
    breaksAfter: 4,
    textColumns: 2,
    groups: plainRows(rows),
    caption: [
      `Accuracy is that of ${COT.name}. Dependence is the share of answers that change, less noise; * marks an interval above the margin of ${margin}.`,
    ],
    caveats: caveatsFrom([
      "Each group is tested by itself, with no correction for their number. A small group is often inconclusive, and two groups with different verdicts need not differ.",
    ]),
  };
}
