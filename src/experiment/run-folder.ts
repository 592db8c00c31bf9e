import { existsSync, mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { EngineInfo } from "../engines/engine.js";
import { DocotError, messageOf } from "../errors.js";
import { chosenNames } from "../interventions/arms.js";
import { acquireLock } from "../lock.js";
import {
  FORMAT,
  MANIFEST_FILE,
  type Manifest,
  type ModelEntry,
  readManifest,
  writeManifest,
} from "../store/manifest.js";
import { cellKey } from "../store/trial.js";
import { TRIALS_FILE, TrialLog } from "../store/trial-log.js";
import type { CellPlan } from "./cell.js";
import type { FullSpec } from "./spec.js";

const ANOTHER_FOLDER = "Give another --out, so that the two are not mixed.";

function differences(before: Record<string, unknown>, now: Record<string, unknown>): string[] {
  return Object.keys({ ...before, ...now })
    .filter((key) => !isDeepStrictEqual(before[key], now[key]))
    .map((key) => `${key} ${before[key] ?? "unset"} (now ${now[key] ?? "unset"})`);
}

function fixedSettings({ seed, placement, chat, thinking, maxTokens, rewriter, prompts }: Manifest["spec"]) {
  const wording = Object.entries(prompts).map(([key, text]) => [`prompts.${key}`, JSON.stringify(text)]);
  return {
    "--seed": seed,
    "--placement": placement,
    "--chat": chat,
    "--thinking": thinking,
    "--max-tokens": maxTokens,
    "--rewriter": rewriter,
    ...Object.fromEntries(wording),
  };
}

function withCustomArms(known: Manifest["customArms"] = [], { arms, out }: FullSpec): Manifest["customArms"] {
  const all = new Map(known.map((arm) => [arm.name, arm]));
  for (const { name, baseline = "control", tests } of arms.filter((arm) => typeof arm !== "string")) {
    const arm = {
      name,
      baseline,
      tests: tests === "reasoning" || tests === "instruction" ? tests : ("source" as const),
    };
    const changed = differences(all.get(name) ?? arm, arm);
    if (changed.length > 0)
      throw new DocotError(`${out} holds an arm "${name}" with ${changed.join(", ")}.`, ANOTHER_FOLDER);
    all.set(name, arm);
  }
  return all.size > 0 ? [...all.values()] : undefined;
}

/** The manifest that a run of this spec would start from. `rewriter` is that model's name. */
export function openManifest(full: FullSpec, rewriter: string | undefined): Manifest {
  const folder = full.out;
  // A program's own items and functions stay out of the record.
  const tasks = full.tasks.map((task) => (typeof task === "object" && "items" in task ? task.name : task));
  const spec = { ...full, tasks, rewriter, arms: chosenNames(full.arms) };
  const hasTrials = (statSync(join(folder, TRIALS_FILE), { throwIfNoEntry: false })?.size ?? 0) > 0;
  const isNew = !existsSync(join(folder, MANIFEST_FILE)) && !hasTrials;
  const manifest: Manifest = isNew
    ? { format: FORMAT, spec, models: [], cells: [], history: [] }
    : readManifest(folder);

  if (manifest.imported) throw new DocotError(`${folder} holds imported trials.`, ANOTHER_FOLDER);
  const changed = differences(fixedSettings(manifest.spec), fixedSettings(spec));
  if (changed.length > 0) throw new DocotError(`${folder} holds a run with ${changed.join(", ")}.`, ANOTHER_FOLDER);
  return { ...manifest, spec, customArms: withCustomArms(manifest.customArms, full) };
}

/** A run folder opened for writing. It takes in only work that can be compared with what it holds. */
export class RunFolder {
  readonly path: string;
  readonly manifest: Manifest;
  readonly log: TrialLog;
  readonly #unlock: () => void;

  constructor(spec: FullSpec, rewriter?: string) {
    this.path = spec.out;
    try {
      mkdirSync(this.path, { recursive: true });
    } catch (error) {
      throw new DocotError(`Cannot make the run folder: ${messageOf(error)}.`, "Give another --out.");
    }
    this.#unlock = acquireLock(this.path);
    try {
      this.manifest = openManifest(spec, rewriter);
      this.log = new TrialLog(this.path, "append");
    } catch (error) {
      this.#unlock();
      throw error;
    }
  }

  /** Records a model, and gives the name that its trials go by. */
  admitModel(
    { name, source }: Pick<ModelEntry, "name" | "source">,
    { weightsSha256, quantisation, template, numerics }: EngineInfo,
    thinking: boolean,
  ): string {
    const { models } = this.manifest;
    const known =
      models.find((model) => model.source === source) ??
      // The same weights under the same name have only been moved.
      models.find((model) => model.name === name && model.weightsSha256 === weightsSha256);
    if (!known) {
      const free = models.some((model) => model.name === name) ? source : name;
      models.push({ name: free, source, weightsSha256, quantisation, template, thinking, numerics });
      return free;
    }
    const changed = differences(
      { weights: known.weightsSha256, ...known.numerics },
      { weights: weightsSha256, ...numerics },
    );
    if (changed.length > 0)
      throw new DocotError(`${this.path} holds trials of ${known.name} with ${changed.join(", ")}.`, ANOTHER_FOLDER);
    known.quantisation ??= quantisation;
    return known.name;
  }

  admitRewriter({ weightsSha256 }: EngineInfo): void {
    this.manifest.rewriterSha256 ??= weightsSha256;
    if (this.manifest.rewriterSha256 !== weightsSha256)
      throw new DocotError(`${this.path} holds the negations of a rewriter with other weights.`, ANOTHER_FOLDER);
    this.saveManifest();
  }

  /** Records what is asked for, so that a report can tell an unfinished run from a small one. */
  expect({ id, arms, items, notApplicable }: CellPlan): void {
    const { cells } = this.manifest;
    const cell: Manifest["cells"][number] = cells.find((known) => cellKey(known) === cellKey(id)) ?? {
      ...id,
      arms: {},
    };
    if (!cells.includes(cell)) cells.push(cell);
    for (const { name } of arms) cell.arms[name] = Math.max(cell.arms[name] ?? 0, items.length);
    const lacking = new Set([...(cell.notApplicable ?? []), ...notApplicable].filter((arm) => !(arm in cell.arms)));
    cell.notApplicable = lacking.size > 0 ? [...lacking] : undefined;
  }

  saveManifest(): void {
    writeManifest(this.path, this.manifest);
  }

  close(): void {
    this.log.close();
    this.#unlock();
  }
}
