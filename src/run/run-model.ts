import { DocotError } from "../base/errors.js";
import type { RunOptions } from "../base/events.js";
import { DOCOT_VERSION } from "../base/installation.js";
import { describeHardware } from "../base/machine.js";
import { type ChatFrame, chatFrame } from "../engines/chat-frame.js";
import type { Engine } from "../engines/engine.js";
import type { Manifest, ModelEntry } from "../store/manifest.js";
import { type CellPlan, CellRunner } from "./cell.js";
import { asFirstRead } from "./folder/first-reading.js";
import type { RunFolder } from "./folder/run-folder.js";
import { recordWhole } from "./folder/sharding.js";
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
  else if (frame.chat && OTHER_THINKING.test(info.template?.source ?? ""))
    notify(`${name} may think in a format other than <think>. docot treats that as ordinary text.`);
  return frame;
}

/** A folder that was begun without the space after [/INST] goes on without it, so that its trials stay comparable. */
export function frameAsRecorded(
  frame: ChatFrame,
  known: ModelEntry | undefined,
  { placement }: Settings,
  { onEvent }: RunOptions,
): ChatFrame {
  if (!frame.turnSpace || !known || known.turnSpace) return frame;
  const message = `An earlier docot began this folder, and left out the space after [/INST] that ${known.name} was trained with. This run does the same. Give another --out to have the space.`;
  if (placement === "assistant") onEvent?.({ type: "notice", message });
  return { ...frame, turnSpace: undefined };
}

async function runCell(
  cell: CellRunner,
  engine: Engine,
  { onEvent }: RunOptions,
  toRewrite?: Set<string>,
): Promise<void> {
  const { id, items, arms } = cell.plan;
  const label = `${id.model} on ${id.task}, ${id.shots}-shot`;
  const total = cell.trialsLeft;
  const reused = items.length * arms.length - total;
  if (reused > 0)
    onEvent?.({ type: "notice", message: `${label}: ${reused} trials are already done, ${total} to run.` });
  if (total === 0) return;

  const tokensBefore = tokensSoFar(engine);
  let done = 0;
  const tell = () =>
    onEvent?.({ type: "progress", label, unit: "trials", done, total, tokens: tokensSoFar(engine) - tokensBefore });
  tell();
  await cell.run(() => {
    done++;
    tell();
  }, toRewrite);
}

export async function runModel(
  plans: CellPlan[],
  engine: Engine,
  folder: RunFolder,
  options: RunOptions,
  toRewrite?: Set<string>,
): Promise<void> {
  // All cells are checked against the log before anything is written.
  const cells: CellRunner[] = [];
  for (const plan of plans)
    cells.push(await CellRunner.open(asFirstRead(plan, folder.log), engine, folder.log, options.signal));
  const entry: Manifest["history"][number] = {
    model: plans[0]?.id.model ?? "",
    startedAt: new Date().toISOString(),
    versions: { docot: DOCOT_VERSION, node: process.versions.node },
    hardware: describeHardware(),
    settings: engine.info.settings,
  };
  if (cells.some((cell) => cell.trialsLeft > 0)) folder.manifest.history.push(entry);
  for (const plan of plans) {
    folder.expect(plan);
    recordWhole(folder.manifest, plan, folder.path);
  }
  folder.saveManifest();

  const start = performance.now();
  for (const cell of cells) {
    const sampled = cell.samplesRepeat;
    await runCell(cell, engine, options, toRewrite);
    if (cell.samplesRepeat === sampled) continue;
    options.onEvent?.({ type: "notice", message: "repeat gave another reply than control, so it runs on all items." });
    await runCell(await CellRunner.open(cell.plan, engine, folder.log, options.signal), engine, options, toRewrite);
  }
  const passes = engine.passes && { passes: engine.passes.count, rows: engine.passes.rows };
  entry.work = { seconds: Math.round(performance.now() - start) / 1000, ...engine.usage, ...passes };
  folder.saveManifest();
}
