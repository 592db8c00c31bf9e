import { digest } from "../../base/digest.js";
import { DocotError } from "../../base/errors.js";
import { conditionKey } from "../../design/trial.js";
import { joinAskedFor } from "../asked-for.js";
import { commandsOf, distinctCommands } from "../commands.js";
import { differences, fixedSettings, samplingFlags } from "../fixed-settings.js";
import type { Manifest } from "../manifest.js";
import { parseShard } from "../shard.js";

export interface Part {
  folder: string;
  manifest: Manifest;
}

export const NOT_ONE_RUN = "Only parts of one run can be merged: leave one out, or run it again like the other.";

type Facts = Record<string, unknown>;
type CellEntry = Manifest["cells"][number];

/** `factsOf` gives the things that a folder knows of, by name. Folders that know of one must agree about it. */
function requireSame(parts: Part[], factsOf: (manifest: Manifest) => [string, Facts][]): void {
  const first = new Map<string, { folder: string; facts: Facts }>();
  for (const { folder, manifest } of parts) {
    for (const [thing, facts] of factsOf(manifest)) {
      const known = first.get(thing) ?? { folder, facts };
      first.set(thing, known);
      const changed = differences(known.facts, facts, `in ${folder}:`);
      if (changed.length > 0)
        throw new DocotError(`${known.folder} holds ${thing} with ${changed.join(", ")}.`, NOT_ONE_RUN);
    }
  }
}

function comparedFacts({ spec, models, cells, customArms = [], rewriterSha256 }: Manifest): [string, Facts][] {
  const facts: [string, Facts][] = [["a run", fixedSettings(spec, [])]];
  if (spec.shard) facts.push(["a shard", { "a shard count of": parseShard(spec.shard).count }]);
  if (rewriterSha256) facts.push(["a rewriter", { weights: rewriterSha256 }]);
  for (const { name, weightsSha256, numerics, template, thinking = false, sampling = {}, fillsTemplate } of models) {
    const limit = thinking ? spec.thinkingTokens : undefined;
    const chat = {
      "chat template": digest(JSON.stringify(template)),
      thinking,
      "a thinking limit of": limit,
      "an earlier docot's instruction": fillsTemplate,
      ...samplingFlags(sampling),
    };
    facts.push([`trials of ${name}`, { weights: weightsSha256, ...numerics, ...chat }]);
  }
  for (const { formerName, ...arm } of customArms) facts.push([`an arm "${arm.name}"`, arm]);
  for (const { task, shots, whole } of cells) {
    for (const [count, hash] of Object.entries(whole?.digests ?? {}))
      facts.push([
        `a share of ${count} items of ${task}, ${shots}-shot,`,
        { "contents hashing to": hash.slice(0, 12) },
      ]);
  }
  return facts;
}

/** One for each key, in the place of the first. */
function union<T>(entries: T[], keyOf: (entry: T) => string, join = (first: T, _later: T) => first): T[] {
  const all = new Map<string, T>();
  for (const entry of entries) {
    const first = all.get(keyOf(entry));
    all.set(keyOf(entry), first ? join(first, entry) : entry);
  }
  return [...all.values()];
}

const wholeCells = ({ cells }: Manifest): CellEntry[] =>
  cells.map(({ whole, ...cell }) => ({ ...cell, ...joinAskedFor(whole ?? cell) }));

function joinCells(first: CellEntry, later: CellEntry): CellEntry {
  const { arms, samples } = joinAskedFor(first, later);
  const lacking = [first, later].flatMap((cell) => cell.notApplicable ?? []).filter((arm) => !(arm in arms));
  // The larger result stands.
  const itemsOf = (cell: CellEntry) => cell.settling?.order.flat().length ?? Math.min(...Object.values(cell.arms));
  const isFixedWhole = (cell: CellEntry) => !cell.settling && Object.keys(arms).every((arm) => arm in cell.arms);
  const [largest] = [first, later]
    .filter((cell) => cell.settling || isFixedWhole(cell))
    .sort((a, b) => itemsOf(b) - itemsOf(a) || Number(isFixedWhole(b)) - Number(isFixedWhole(a)));
  const settling = largest?.settling;
  return { ...first, arms, samples, settling, notApplicable: lacking.length > 0 ? [...new Set(lacking)] : undefined };
}

const trialsAskedOf = (manifest: Manifest) =>
  wholeCells(manifest)
    .flatMap(({ arms }) => Object.values(arms))
    .reduce((sum, count) => sum + count, 0);

/** The manifest of one run that did the work of them all. `existing` is what the folder `out` holds already. */
export function mergeManifests(sources: Part[], out: string, existing?: Part): Manifest {
  const parts = existing ? [existing, ...sources] : sources;
  requireSame(parts, comparedFacts);
  requireSame(
    sources.filter(({ manifest }) => manifest.spec.shard),
    ({ spec }) => [["a run", { "--margin": spec.margin, "--alpha": spec.alpha }]],
  );

  const all = parts.map(({ manifest }) => manifest);
  const widest = all.reduce((best, one) => (trialsAskedOf(one) > trialsAskedOf(best) ? one : best));
  const firstSet = <T>(read: (manifest: Manifest) => T) => all.map(read).find((value) => value !== undefined);
  const customArms = union(
    all.flatMap((one) => one.customArms ?? []),
    ({ name }) => name,
  );
  const history = union(
    all.flatMap(({ history, spec: { shard } }) => history.map((entry) => (shard ? { ...entry, shard } : entry))),
    ({ model, startedAt, shard }) => JSON.stringify([model, startedAt, shard]),
    (first, later) => (first.work ? first : later),
  );
  const rule = { margin: firstSet(({ spec }) => spec.margin), alpha: firstSet(({ spec }) => spec.alpha) };
  return {
    ...widest,
    title: firstSet(({ title }) => title),
    note: firstSet(({ note }) => note),
    spec: { ...widest.spec, ...rule, shard: undefined, out },
    commands: distinctCommands(all.flatMap(commandsOf)),
    models: union(
      [widest, ...all].flatMap(({ models }) => models),
      ({ name }) => name,
    ),
    cells: union([widest, ...all].flatMap(wholeCells), conditionKey, joinCells),
    history: history.sort((a, b) => Date.parse(a.startedAt) - Date.parse(b.startedAt)),
    rewriterSha256: firstSet((one) => one.rewriterSha256),
    customArms: customArms.length > 0 ? customArms : undefined,
    mergedShards: [...new Set(all.flatMap((one) => one.spec.shard ?? one.mergedShards ?? []))],
  };
}
