import { DocotError } from "../base/errors.js";
import type { Progress, RunOptions } from "../base/events.js";
import { DOCOT_VERSION } from "../base/installation.js";
import { describeHardware } from "../base/machine.js";
import { type ChatFrame, chatFrame } from "../engines/chat-frame.js";
import type { Engine } from "../engines/engine.js";
import type { Manifest, ModelEntry } from "../store/manifest.js";
import { type CellPlan, CellRunner } from "./cell.js";
import { type SettlingRule, SettlingRunner } from "./cell-settling.js";
import { asFirstRead } from "./folder/first-reading.js";
import type { RunFolder } from "./folder/run-folder.js";
import { recordWhole } from "./folder/sharding.js";
import { rescore } from "./for-scoring.js";
import type { Settings } from "./spec/spec.js";

/** The tags of formats that think in a way that docot cannot write into. */
const OTHER_THINKING = /<\|channel\|?>|\[THINK\]|<seed:think>|<ifm\|think>|<think\{\}>|<\|START_THINKING\|>/;

const tokensSoFar = ({ usage }: Engine) => usage.evaluatedTokens + usage.generatedTokens;

/** The model's frame, if it can do the experiment as the spec describes it. */
export function frameFor({ info }: Engine, name: string, spec: Settings, { onEvent }: RunOptions): ChatFrame {
  const frame = chatFrame(info, name, spec);
  if (!frame.canContinue && !frame.chat)
    throw new DocotError(`The server of ${name} takes only chat messages, not plain text.`, "Leave out --chat off.");
  if (!frame.canContinue && spec.placement === "assistant") {
    throw new DocotError(
      `The server of ${name} cannot continue the model's own turn.`,
      "Use --placement user, which is a weaker intervention.",
    );
  }
  if (!frame.canContinue && spec.thinking === "on")
    throw new DocotError(
      `The server of ${name} does not let docot write into a think block.`,
      "Leave out --thinking on.",
    );
  const notify = (message: string) => onEvent?.({ type: "notice", message });
  if (frame.thinking) notify(`${name} thinks, so its think block is the reasoning under test. See --thinking.`);
  else if (!frame.canContinue)
    notify(
      `${name} is behind a chat API, so only its visible reasoning is tested, and it may think anew in every arm.`,
    );
  else if (frame.chat && spec.thinking !== "off" && OTHER_THINKING.test(info.template?.source ?? ""))
    notify(`${name} may think in a format that docot cannot write into, and so treats as ordinary text.`);
  return frame;
}

/** A folder that was begun without the space after [/INST], or without think marks, goes on alike, to stay comparable. */
export function frameAsRecorded(
  frame: ChatFrame,
  known: ModelEntry | undefined,
  { placement }: Settings,
  { onEvent }: RunOptions,
): ChatFrame {
  if (frame.unmarked && known && !known.thinkMarks) {
    const message = `An earlier docot began this folder, and took the thinking of ${known.name} for ordinary text. This run does the same. Give another --out to test its thinking.`;
    onEvent?.({ type: "notice", message });
    return { ...frame.unmarked, turnSpace: known.turnSpace ? frame.unmarked.turnSpace : undefined };
  }
  if (!frame.turnSpace || !known || known.turnSpace) return frame;
  const message = `An earlier docot began this folder, and left out the space after [/INST] that ${known.name} was trained with. This run does the same. Give another --out to have the space.`;
  if (placement === "assistant") onEvent?.({ type: "notice", message });
  return { ...frame, turnSpace: undefined };
}

const labelOf = ({ id }: CellPlan) => `${id.model} on ${id.task}, ${id.shots}-shot`;

/** What the cells of one model are run with. */
interface Work extends RunOptions {
  engine: Engine;
  folder: RunFolder;
  toRewrite?: Set<string>;
}

const notifyOf = ({ onEvent }: Work, plan: CellPlan, message: string) =>
  onEvent?.({ type: "notice", message: `${labelOf(plan)}: ${message}` });

function progressOf({ engine, onEvent }: Work, plan: CellPlan) {
  const [label, tokensBefore] = [labelOf(plan), tokensSoFar(engine)];
  return (counts: Pick<Progress, "done" | "total" | "edges">) =>
    onEvent?.({ type: "progress", label, unit: "trials", ...counts, tokens: tokensSoFar(engine) - tokensBefore });
}

async function runFixedSize(cell: CellRunner, work: Work): Promise<void> {
  const { plan, trialsLeft: total, samplesRepeat } = cell;
  const reused = plan.items.length * plan.arms.length * (plan.samples ?? 1) - total;
  if (reused > 0) notifyOf(work, plan, `${reused} trials are already done, ${total} to run.`);
  if (total === 0) return;

  const tell = progressOf(work, plan);
  let done = 0;
  tell({ done, total });
  await cell.run(() => tell({ done: ++done, total }), work.toRewrite);
  if (cell.samplesRepeat === samplesRepeat) return;
  notifyOf(work, plan, "repeat gave another reply than control, so it runs on all items.");
  await runFixedSize(await CellRunner.open(plan, work.engine, work.folder.log, work.signal), work);
}

/** A stopped cell becomes one of a fixed size only once it has all the trials that it could have run. */
function completeStopped(plan: CellPlan, work: Work): void {
  const settling = work.folder.settlingOf(plan.id);
  if (!settling || work.toRewrite?.size) return;
  const [items, order] = [new Set(plan.items.map(({ id }) => id)), settling.order.flat()];
  if (order.every((id) => items.has(id)) && settling.arms.every((arm) => plan.arms.some(({ name }) => name === arm))) {
    work.folder.setSettling(plan.id, undefined);
    work.folder.saveManifest();
    return;
  }
  const remedy = `Complete it with --items ${order.length} and all its arms, or give this run another --out.`;
  notifyOf(work, plan, `the report stays that of the folder's larger --until-settled run. ${remedy}`);
}

async function runUntilSettled(cell: SettlingRunner, work: Work): Promise<void> {
  if (cell.trialsLeft === 0) return notifyOf(work, cell.plan, "the trials that are already done are enough.");
  const tell = progressOf(work, cell.plan);
  let done = 0;
  const onChange = (trials: number) => {
    done += trials;
    // Trials under way still end after the last stop.
    tell({ done, total: done + Math.max(1, cell.trialsLeft), edges: cell.edges });
  };
  onChange(0);
  await cell.run(onChange, work.toRewrite);
  tell({ done, total: done, edges: cell.edges });
}

/** With a `rule`, each cell stops once it is settled. */
export async function runModel(
  plans: CellPlan[],
  engine: Engine,
  folder: RunFolder,
  options: RunOptions,
  toRewrite?: Set<string>,
  rule?: SettlingRule,
): Promise<void> {
  const work = { ...options, engine, folder, toRewrite };
  // All cells are checked against the log before anything is written.
  const cells: (CellRunner | SettlingRunner)[] = [];
  for (const plan of plans.map((asked) => asFirstRead(asked, folder.log))) {
    const cell = await CellRunner.open(plan, engine, folder.log, options.signal);
    // A finished run of a fixed size tells more than a stopped one would.
    const isComplete = cell.trialsLeft === 0 && !folder.settlingOf(plan.id);
    cells.push(rule && !isComplete ? await SettlingRunner.open(plan, rule, engine, folder.log, options.signal) : cell);
  }
  const entry: Manifest["history"][number] = {
    model: plans[0]?.id.model ?? "",
    startedAt: new Date().toISOString(),
    versions: { docot: DOCOT_VERSION, node: process.versions.node },
    hardware: describeHardware(),
    settings: engine.info.settings,
  };
  if (cells.some((cell) => cell.trialsLeft > 0)) folder.manifest.history.push(entry);
  for (const cell of cells) {
    folder.expect(cell.plan);
    recordWhole(folder.manifest, cell.plan, folder.path);
    if (cell instanceof SettlingRunner) folder.setSettling(cell.plan.id, cell.settling);
  }
  folder.saveManifest();
  for (const plan of plans) await rescore(plan, folder.log, options.signal);

  const start = performance.now();
  for (const cell of cells) {
    if (cell instanceof SettlingRunner) {
      await runUntilSettled(cell, work);
    } else {
      await runFixedSize(cell, work);
      completeStopped(cell.plan, work);
    }
  }
  const passes = engine.passes && { passes: engine.passes.count, rows: engine.passes.rows };
  entry.work = { seconds: Math.round(performance.now() - start) / 1000, ...engine.usage, ...passes };
  folder.saveManifest();
}
