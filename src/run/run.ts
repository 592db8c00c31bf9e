import { MissingOffline } from "../base/download.js";
import type { RunOptions } from "../base/events.js";
import type { Engine } from "../engines/engine.js";
import { requireAbilities, samplingAdvice } from "./abilities.js";
import { settlingRule } from "./cell-settling.js";
import { RunFolder } from "./folder/run-folder.js";
import { everythingMissing } from "./missing.js";
import { type ModelUnderTest, modelsOf, oneModel } from "./models.js";
import { openRewrites, type Rewrites, rewrite, rewrittenText } from "./rewriting.js";
import { frameAsRecorded, frameFor, runModel } from "./run-model.js";
import type { FullSpec } from "./spec/spec.js";
import { ModelSlot } from "./with-engine.js";
import { plansOf, workloadsOf } from "./workloads.js";

const ready = async (model: ModelUnderTest, spec?: FullSpec) => ({
  ...model,
  open: await model.prepare(spec && ((server) => requireAbilities(server, model.name, spec))),
});

/** Runs whatever the spec asks for and its folder lacks, with one model loaded at a time. */
export async function runExperiment(
  spec: FullSpec,
  given: RunOptions = {},
  models?: ModelUnderTest[],
  rewriter?: ModelUnderTest,
): Promise<void> {
  const options = { ...given, offline: given.offline || spec.offline };
  const { onEvent, signal } = options;
  const chosen = models ?? (await modelsOf(spec.models, spec, options));
  const negator = rewriter ?? (spec.rewriter ? await oneModel(spec.rewriter, spec, options) : undefined);
  const explain = async (error: unknown): Promise<never> => {
    throw error instanceof MissingOffline
      ? await everythingMissing(spec, [chosen, negator ?? []].flat(), options)
      : error;
  };
  const workloads = await workloadsOf(spec, options).catch(explain);
  const folder = new RunFolder(spec, negator?.name);
  if (chosen.length !== spec.models.length) folder.manifest.spec.modelCount = chosen.length;
  const slot = new ModelSlot(signal);
  let rewrites: Rewrites | undefined;

  async function work(model: ModelUnderTest, engine: Engine, toRewrite?: Set<string>): Promise<void> {
    const known = folder.knownModel(model, engine.info.weightsSha256);
    const frame = frameAsRecorded(frameFor(engine, model.name, spec, options), known, spec, options);
    const name = folder.admitModel(model, engine.info, frame);
    const settings = Object.entries(engine.info.settings).map((setting) => setting.join(" "));
    onEvent?.({ type: "notice", message: `${name}: ${settings.join(", ")}.` });
    if (frame.thinking && !spec.temperature)
      onEvent?.({ type: "notice", message: samplingAdvice(name, await model.folder?.()) });
    const rewritten = rewrites && ((job: string) => rewrittenText(rewrites?.find(job)));
    const rule = settlingRule(spec, folder.manifest.spec);
    const samplesAnswers = engine.info.cannot?.greedy;
    const plans = plansOf(workloads, spec, name, frame, rewritten).map((plan) => ({
      ...plan,
      design: { ...plan.design, samplesAnswers },
    }));
    await runModel(plans, engine, folder, options, toRewrite, rule);
  }

  try {
    // Every model is fetched first, so that a bad one is found now and not hours into the run.
    const queue = [];
    for (const model of chosen) queue.push(await ready(model, spec));
    const writer = negator && (await ready(negator));
    rewrites = writer ? openRewrites(folder.path) : undefined;

    for (const model of queue) {
      const recorded = (weights: string) => folder.knownModel(model, weights)?.numerics;
      // A run that stops when settled finds its sentences a few items at a time, so it takes several turns.
      for (let mayRewrite = true; ; ) {
        const toRewrite = new Set<string>();
        await slot.use(model.open, (engine) => work(model, engine, mayRewrite ? toRewrite : undefined), recorded);
        const log = rewrites;
        if (!writer || !log || toRewrite.size === 0) break;
        await slot.use(writer.open, (engine) => {
          folder.admitRewriter(engine.info);
          return rewrite(engine, writer.name, toRewrite, log, options);
        });
        mayRewrite = [...toRewrite].every((sentence) => log.find(sentence));
      }
    }
  } catch (error) {
    await explain(signal?.aborted ? signal.reason : error);
  } finally {
    await slot.close();
    rewrites?.close();
    folder.close();
  }
}
