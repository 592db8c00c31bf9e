// All that docot knows of its earlier folders. They are brought up to date as they are read, and never rewritten.

import { digest } from "../base/digest.js";
import { THINK } from "../base/thinking.js";
import { builtInArm, CONTROL, COT, DIRECT, isHandedReasoning, STRIPPED, writesReasoning } from "../design/arms.js";
import { writtenIn } from "../design/own-reasoning.js";
import type { Chain, StoredTrial } from "../design/trial.js";
import { chatFrame } from "../engines/chat-frame.js";
import { goesWithoutBos } from "../engines/control-tokens.js";
import type { AskedFor } from "./asked-for.js";
import { handedIn } from "./import/from-prompt.js";
import type { Manifest, StoredModel } from "./manifest.js";

/** A program's arm gives way when docot takes its name for one of its own. */
export const ownArmName = (name: string) => (builtInArm(name) ? `own-${name}` : name);

/** Prompts that lack what the model's format needs must not be mixed with today's, so they count as other numerics. */
function withOutdatedPrompts({ turnSpace, thinkMarks, ...model }: StoredModel, spec: Manifest["spec"]): StoredModel {
  const frame = chatFrame(model, model.name, { ...spec, thinking: spec.thinking === "off" ? "auto" : spec.thinking });
  const lacks =
    (frame.thinking && frame.thinking.marks !== THINK && !thinkMarks && "its think marks") ||
    (frame.turnSpace && !turnSpace && "the space after [/INST]") ||
    // SmolLM3, which thinks, has Llama 3's vocabulary but never asked for its BOS.
    (!frame.thinking && goesWithoutBos(model.template?.bos, frame) && "the chat template's own first token");
  return lacks ? { ...model, numerics: { ...model.numerics, "an earlier docot's prompts, without": lacks } } : model;
}

/** From format 1, 2, 3 or 4. */
export function migratedManifest(manifest: Manifest): Manifest {
  const own = new Set(manifest.customArms?.map(({ name }) => name));
  const renamed = (name: string) => (own.has(name) ? ownArmName(name) : name);
  const counts = (arms: Record<string, number>) =>
    Object.fromEntries(Object.entries(arms).map(([name, count]) => [renamed(name), count]));
  const asked = <T extends AskedFor>(of: T): T => ({
    ...of,
    arms: counts(of.arms),
    samples: of.samples && Object.fromEntries(Object.entries(of.samples).map(([at, arms]) => [at, counts(arms)])),
  });
  return {
    ...manifest,
    models: manifest.models.map((model) => ({
      ...withOutdatedPrompts(model, manifest.spec),
      ...(model.thinking && { fillsTemplate: true }),
    })),
    cells: manifest.cells.map(({ whole, settling, ...cell }) => ({
      ...asked(cell),
      whole: whole && asked(whole),
      settling: settling && { ...settling, arms: settling.arms.map(renamed) },
    })),
    customArms: manifest.customArms?.map((arm) => ({
      ...arm,
      name: renamed(arm.name),
      ...(renamed(arm.name) !== arm.name && { formerName: arm.name }),
      ...(arm.baseline === CONTROL.name && !manifest.imported && { from: COT.name }),
    })),
  };
}

/** Lines before format 5 name no format. */
export function withArmRenamed(line: StoredTrial, manifest: () => Manifest | undefined): StoredTrial {
  const arm = line.format ? undefined : manifest()?.customArms?.find(({ formerName }) => formerName === line.arm);
  return arm ? { ...line, arm: arm.name } : line;
}

/**
 * Before format 5, a trial's reasoning stood only in its prompt, `direct` could begin to reason, and `stripped` was cut
 * inside a step. `sibling` gives the same chain's line in another arm.
 */
export function migratedTrial(
  { format, ...trial }: StoredTrial,
  sibling: (arm: string) => StoredTrial | undefined,
): StoredTrial {
  if (format) return trial;
  const arm = builtInArm(trial.arm);
  if (arm === DIRECT || arm === STRIPPED) trial.outdated = true;
  const cot = trial.arm === COT.name ? trial : sibling(COT.name);
  const handedTo = (one: StoredTrial | undefined) =>
    one?.prompt ? (one.handed ?? handedIn(one.prompt, builtInArm(one.arm)?.goesOn, cot)) : undefined;
  // A reader of that time cut the reply, and `control` shows where.
  const own = () =>
    cot && "reply" in cot ? (cot.written ?? (cot.key && handedTo(sibling(CONTROL.name))) ?? writtenIn(cot)) : undefined;

  const written =
    "reply" in trial && arm && writesReasoning(arm) ? { written: arm === COT ? own() : writtenIn(trial) } : {};
  if (arm && !isHandedReasoning(arm)) return { ...trial, ...written };
  const handed = handedTo(trial);
  const source = arm?.reasoning === "gold" ? handed : own();
  return { ...trial, ...written, handed, source: source && digest(source) };
}

/** Before format 5, a label's sample was written into its item. */
export function migratedLabel<Label extends Chain>(label: Label): Label {
  const [, item, sample] = /^(.*)\u00a0\(sample\u00a0(\d+)\)$/s.exec(label.item) ?? [];
  return item === undefined ? label : { ...label, item, sample: Number(sample) };
}
