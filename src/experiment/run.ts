import type { Engine } from "../engines/engine.js";
import type { RunOptions } from "../events.js";
import { DOCOT_VERSION } from "../installation.js";
import { armsToRun } from "../interventions/arms.js";
import { describeHardware } from "../machine.js";
import { chatFrame } from "../prompts/chat-frame.js";
import type { Manifest } from "../store/manifest.js";
import { Cell, type CellPlan } from "./cell.js";
import { type ModelUnderTest, modelsOf } from "./models.js";
import { RunFolder } from "./run-folder.js";
import type { FullSpec } from "./spec.js";
import { withEngine } from "./with-engine.js";
import { plansOf, workloadsOf } from "./workloads.js";

const tokensSoFar = ({ usage }: Engine) => usage.evaluatedTokens + usage.generatedTokens;

async function runCell(cell: Cell, engine: Engine, { onEvent }: RunOptions): Promise<void> {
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
  });
}

async function runModel(plans: CellPlan[], engine: Engine, folder: RunFolder, options: RunOptions): Promise<void> {
  // All cells are checked against the log before anything is written.
  const cells = plans.map((plan) => new Cell(plan, engine, folder.log));
  const entry: Manifest["history"][number] = {
    model: plans[0]?.id.model ?? "",
    startedAt: new Date().toISOString(),
    versions: { docot: DOCOT_VERSION, node: process.versions.node },
    hardware: describeHardware(),
    settings: engine.info.settings,
  };
  if (cells.some((cell) => cell.trialsLeft > 0)) folder.manifest.history.push(entry);
  for (const plan of plans) folder.expect(plan);
  folder.saveManifest();

  const start = performance.now();
  for (const cell of cells) await runCell(cell, engine, options);
  entry.work = { seconds: Math.round(performance.now() - start) / 1000, ...engine.usage };
  folder.saveManifest();
}

/** Runs whatever the spec asks for and its folder lacks, with one model loaded at a time. */
export async function runExperiment(
  spec: FullSpec,
  options: RunOptions = {},
  models?: ModelUnderTest[],
): Promise<void> {
  const { onEvent, signal } = options;
  const notify = (message: string) => onEvent?.({ type: "notice", message });
  const workloads = workloadsOf(spec);
  const arms = armsToRun(spec.arms);
  const added = arms.map((arm) => arm.name).filter((name) => !spec.arms.includes(name));
  if (added.length > 0) notify(`Also running ${added.join(" and ")}, which the chosen arms need.`);

  const chosen = models ?? modelsOf(spec, options);
  const folder = new RunFolder(spec);
  try {
    // Every model is fetched first, so that a bad one is found now and not hours into the run.
    const ready = [];
    for (const model of chosen) ready.push({ model, open: await model.prepare() });

    for (const { model, open } of ready) {
      await withEngine(open, signal, async (engine) => {
        const { template, settings } = engine.info;
        const name = folder.admitModel(model, engine.info);
        notify(
          `${name}: ${Object.entries(settings)
            .map((setting) => setting.join(" "))
            .join(", ")}.`,
        );
        if (template?.source.includes("<think>"))
          notify(`${name} may be a thinking model. docot treats a think block as ordinary text.`);

        const frame = chatFrame(spec.chat === "off" ? null : template, name);
        await runModel(plansOf(workloads, spec, name, frame), engine, folder, options);
      });
    }
  } catch (error) {
    throw signal?.aborted ? signal.reason : error;
  } finally {
    folder.close();
  }
}
