import type { ChainSteps, Stretch } from "../../analysis/deciding/chain-steps.js";
import { duration } from "../../base/duration.js";
import { oneLine, terminalSafe } from "../../base/terminal-safe.js";
import { chainName, conditionName } from "../../design/trial.js";
import type { Rollout } from "../../store/rollouts.js";
import type { ChainCost } from "../../tools/deciding/cost.js";
import {
  answerLine,
  caveatsOf,
  chainTitle,
  costLine,
  decidingSteps,
  effectLine,
  findingOf,
  forcedLine,
  hasForced,
  howToRead,
  startLine,
  stretchAt,
} from "../documents/deciding.js";
import { paragraphs, sections, tableLines, WIDTH, wholePercent, wrap } from "../format.js";
import { quoted } from "./item-text.js";

const BAR = 21;
/** A longer chain has one line a step, so that its curve stays in one piece. */
const MOST_STEPS_IN_FULL = 30;

const prose = (...lines: (string | undefined)[]) => lines.flatMap((line) => (line ? wrap(oneLine(line)) : []));

function bar(stretch: Stretch | undefined): string {
  if (!stretch) return "";
  const [low = 0, high = 0, at] = [...stretch.interval, stretch.v].map((value) => Math.round(value * (BAR - 1)));
  return Array.from({ length: BAR }, (_, x) => (x === at ? "●" : low <= x && x <= high ? "─" : " ")).join("");
}

const linesOf = (text: string, width: number): string[] =>
  oneLine(text.trim())
    .match(new RegExp(`.{1,${width}}(?: |$)|.{${width}}`, "gu"))
    ?.map((line) => line.trimEnd()) ?? [""];

function traceLines(chain: ChainSteps): string[] {
  const columns = (mark: string, step: string, drawn: string, chance: string, forced: string) =>
    `${mark.padEnd(2)}${step.padStart(4)}  ${drawn.padEnd(BAR)} ${chance.padStart(6)}${hasForced(chain) ? forced.padStart(8) : ""}  `;
  const blank = columns("", "", "", "", "");
  const width = WIDTH - blank.length - 3;
  const row = (boundary: number, mark: string, forced: number | undefined) => {
    const stretch = stretchAt(chain, boundary);
    return columns(
      mark,
      boundary ? String(boundary) : "",
      bar(stretch),
      wholePercent(stretch?.v),
      wholePercent(forced),
    );
  };
  const steps = chain.steps.flatMap((step, index) => {
    const [first, ...rest] = linesOf(step.text, width);
    const start = `${row(index + 1, step.decides ? "▶" : "", step.forced)}│ ${first}`;
    if (step.decides || chain.steps.length <= MOST_STEPS_IN_FULL)
      return [start, ...rest.map((line) => `${blank}│ ${line}`)];
    return rest.length > 0 ? `${start}…` : start;
  });
  const scale = `0%${"50%".padStart(10)}${"100%".padStart(9)}`;
  const head = columns("", "step", scale, "chance", "forced").trimEnd();
  return [head, `${row(0, "", chain.start.forced)}before any step`, ...steps];
}

/** The finding comes last, where a long trace leaves it on the screen. */
const chainText = (chain: ChainSteps) =>
  paragraphs(
    [oneLine(chainTitle(chain)), ...quoted(chain.question), ...prose(answerLine(chain))],
    chain.rollouts > 0 ? [...traceLines(chain), ...prose(forcedLine(chain))] : [],
    prose(findingOf(chain), startLine(chain)),
    ...decidingSteps(chain).map((step) => [
      `▶ Step ${step.number}`,
      ...quoted(linesOf(step.text, WIDTH - 4).join("\n")),
      ...prose(`  ${effectLine(step, chain)}`),
    ]),
    prose(...caveatsOf(chain), costLine(chain)),
  );

export const decidingText = (chains: ChainSteps[]) =>
  terminalSafe(`${sections(chains.map(chainText))}\n${wrap(howToRead(chains))}\n`);

type InPlace = { chain: ChainSteps; rollouts: Rollout[] };

function inPlaceText({ chain, rollouts }: InPlace, step: number): string {
  const own = chain.steps[step - 1];
  const outcome = ({ status, answer, same }: Rollout) =>
    status === "truncated"
      ? "cut off at the token limit"
      : `answer ${answer ?? "not found"}${same ? ", the chain's own" : ""}`;
  return paragraphs(
    [oneLine(chainTitle(chain)), ...prose(answerLine(chain))],
    own ? [`Step ${step}:`, ...quoted(own.text.trimEnd()), ...prose(effectLine(own, chain))] : [],
    [
      `Of ${rollouts.length} rollouts ${own ? "in its place" : "after the last step"}, ${rollouts.filter(({ same }) => same).length} ended on the chain's answer.`,
    ],
    ...rollouts.map((rollout) => [
      oneLine(`──── rollout ${rollout.index}: ${outcome(rollout)} ────`),
      ...quoted(rollout.reply),
    ]),
  );
}

/** `step` counts from 1, and may be the place after the last. */
export const rolloutsText = (chains: InPlace[], step: number) =>
  terminalSafe(sections(chains.map((one) => inPlaceText(one, step))));

export function stepsCostText({ chains, budget }: { chains: ChainCost[]; budget?: number }): string {
  const exactly = (value: number) => value.toLocaleString("en");
  function row(label: string, some: ChainCost[]): string[] {
    const sum = (of: (chain: ChainCost) => number) => some.reduce((total, chain) => total + of(chain), 0);
    const cases = (["settled", "inDoubt"] as const).flatMap((kind) => [
      exactly(Number(sum(({ tokensToCome }) => tokensToCome[kind]).toPrecision(2))),
      some.every(({ seconds }) => seconds) ? duration(sum(({ seconds }) => seconds?.[kind] ?? 0)) : "unknown",
    ]);
    return [label, exactly(sum(({ steps }) => steps)), exactly(sum(({ tokens }) => tokens)), ...cases];
  }
  const oneCondition = new Set(chains.map(conditionName)).size === 1;
  const label = (chain: ChainCost) =>
    oneLine(`item ${chainName(chain)}${oneCondition ? "" : `, ${conditionName(chain)}`}`);
  return `${paragraphs(
    tableLines([
      ["", "steps", "tokens spent", "to come, at best", "time", "at worst", "time"],
      ...chains.map((chain) => row(label(chain), [chain])),
      ...(chains.length > 1 ? [row("all", chains)] : []),
    ]),
    prose(
      "Nothing was run. At best every rollout ends on the chain's answer, and at worst that is in doubt up to the last step. Both are estimates, for rollouts as long as the rest of the chain, at the speed of the run's trials.",
      budget === undefined ? "--budget caps the tokens." : `The budget stops it at ${exactly(budget)} tokens in all.`,
    ),
  )}\n`;
}
