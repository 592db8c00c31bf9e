import { DocotError } from "../base/errors.js";
import { CONTROL, chosenNames } from "../design/arms.js";
import { commandsOf, distinctCommands, repeatedSettings } from "../store/commands.js";
import { differences, fixedSettings } from "../store/fixed-settings.js";
import { FORMAT, type Manifest } from "../store/manifest.js";
import { readManifest } from "../store/manifest-file.js";
import { holdsRun } from "../store/trial-log.js";
import type { FullSpec } from "./spec/spec.js";
import { anchorPaths } from "./spec/spec-file.js";

export const ANOTHER_FOLDER = "Give another --out, so that the two are not mixed.";

function withCustomArms({ customArms = [] }: Manifest, { arms, out }: FullSpec): Manifest["customArms"] {
  const all = new Map(customArms.map((arm) => [arm.name, arm]));
  for (const { name, from, baseline = CONTROL.name, tests } of arms.filter((arm) => typeof arm !== "string")) {
    const arm = {
      name,
      ...(from && { from }),
      baseline,
      tests: tests === "reasoning" || tests === "instruction" ? tests : ("source" as const),
    };
    const { formerName, ...held } = all.get(name) ?? { ...arm, formerName: undefined };
    const changed = differences(held, arm);
    if (changed.length > 0)
      throw new DocotError(`${out} holds an arm "${name}" with ${changed.join(", ")}.`, ANOTHER_FOLDER);
    all.set(name, { ...arm, formerName });
  }
  return all.size > 0 ? [...all.values()] : undefined;
}

/** The manifest that a run of this spec would start from. `rewriter` is that model's name. */
export function openManifest(full: FullSpec, rewriter: string | undefined): Manifest {
  const folder = full.out;
  // A program's own items and functions stay out of the record.
  const tasks = full.tasks.map((task) => (typeof task === "object" && "items" in task ? task.name : task));
  const { title, note, tensorboard, ...settingsGiven } = full;
  const spec = { ...settingsGiven, tasks, rewriter, arms: chosenNames(full.arms) };
  const manifest: Manifest = holdsRun(folder)
    ? readManifest(folder)
    : { format: FORMAT, spec, commands: [], models: [], cells: [], history: [] };

  if (manifest.imported) throw new DocotError(`${folder} holds imported trials.`, ANOTHER_FOLDER);
  const settings = (of: Manifest["spec"]) => ({ ...fixedSettings(of, manifest.models), "--shard": of.shard });
  const changed = differences(settings(manifest.spec), settings(spec));
  if (changed.length > 0) throw new DocotError(`${folder} holds a run with ${changed.join(", ")}.`, ANOTHER_FOLDER);
  const { margin = manifest.spec.margin, alpha = manifest.spec.alpha } = spec;
  const directory = process.cwd();
  const asked = repeatedSettings({ ...spec, rewriter: full.rewriter, margin, alpha });
  return {
    ...manifest,
    commands: distinctCommands([...commandsOf(manifest), { settings: anchorPaths(asked, directory), directory }]),
    title: (title ?? manifest.title) || undefined,
    note: (note ?? manifest.note) || undefined,
    spec: { ...spec, margin, alpha },
    customArms: withCustomArms(manifest, full),
  };
}
