import { basename, dirname } from "node:path";
import { DocotError } from "../base/errors.js";
import type { RunOptions } from "../base/events.js";
import type { Engine, EngineOptions, Facts, SamplingSettings } from "../engines/engine.js";
import type { ServerEntry } from "../engines/http/entry.js";
import { nameServer } from "../engines/http/name.js";
import { identityOf, type LlamaEngine } from "../engines/llama/adapted.js";
import { wantedBackend } from "../engines/local/choose-config.js";
import { catalogueEntryOf } from "../engines/models/catalogue.js";
import { roughParameters } from "../engines/models/listing.js";
import { recommendedIn, recommendedSampling } from "../engines/models/recommended.js";
import { parseModelReference } from "../engines/models/reference.js";
import { checkModel, resolveWeights } from "../engines/models/resolve.js";
import { requireOnnxInstalled } from "../engines/onnx/library.js";
import { parseOnnxReference } from "../engines/onnx/reference.js";
import { onnxSize, resolveOnnx } from "../engines/onnx/resolve.js";
import { type LinedUp, lineUp, type ModelEntry, type Place, placeOf, unlabelled } from "./lineup.js";

export type { ModelEntry };

/** The numerics that a run folder holds for a model with these weights. */
export type Recorded = (weightsSha256: string) => Facts | undefined;

export interface Opener {
  (recorded?: Recorded): Promise<Engine>;
  /** Missing if it shows only once the engine is open, as for a server. */
  weightsSha256?: string;
  /** The model on weights that are already loaded, if they are its base's. It takes the place of `loaded`. */
  reuse?(loaded: Engine, recorded?: Recorded): Engine | undefined;
}

export interface ModelSettings extends EngineOptions {
  /** The model that adapters are put on. */
  base?: string;
  /** Of a Trainer's checkpoints, every so many are run. */
  every?: number;
  /** Where local checkpoints are converted to, if their copies are not to be kept. */
  scratch?: string;
}

export interface ModelUnderTest {
  name: string;
  /** As the user wrote it. */
  given: string;
  source: string;
  place?: Place;
  /** Refuses what `prepare` would, as far as that shows without fetching weights. */
  check?(): Promise<void>;
  /** Missing for a server, whose speed does not follow from it. */
  roughParameters?(): Promise<number>;
  /** How its files would have it sampled, once it is prepared. Missing for a server. */
  recommended?(): Promise<SamplingSettings | undefined>;
  /** Fetches whatever the model needs, and gives the function that loads it. A server is put to `vet` now. */
  prepare(vet?: (server: Engine) => Promise<void>, chainTokens?: number): Promise<Opener>;
}

export const ONNX_PREFIX = "onnx:";

/** `adapterBytes` is shared by a run's models. For each base, by its hash, it has the size of the largest adapter. */
function ggufModel(
  given: string,
  settings: ModelSettings,
  options: RunOptions,
  adapterBytes: Map<string, number>,
): ModelUnderTest {
  const reference = { ...parseModelReference(given), base: settings.base, scratch: settings.scratch };
  return {
    given,
    name: reference.name,
    source: reference.source,
    check: () => checkModel(reference, options),
    roughParameters: async () => catalogueEntryOf(reference.source)?.parameters ?? roughParameters(reference, options),
    recommended: () => recommendedSampling(reference, options),
    async prepare(_, chainTokens) {
      // A bad config is found before gigabytes are downloaded.
      wantedBackend(settings);
      const weights = await resolveWeights(reference, options);
      const { sha256, adapter } = weights;
      if (adapter) adapterBytes.set(sha256, Math.max(adapter.bytes, adapterBytes.get(sha256) ?? 0));
      async function open(recorded?: Recorded) {
        const { openLlamaEngine } = await import("../engines/llama/engine.js");
        const engineOptions = { ...settings, chainTokens, recorded: recorded?.(identityOf(weights)) };
        return openLlamaEngine({ ...weights, adapterBytes: adapterBytes.get(sha256) }, engineOptions, options);
      }
      const reuse = (loaded: Engine | LlamaEngine, recorded?: Recorded) =>
        "switchTo" in loaded ? loaded.switchTo(weights, recorded?.(identityOf(weights))) : undefined;
      return Object.assign(open, { reuse, weightsSha256: identityOf(weights) });
    },
  };
}

function onnxModel(given: string, settings: EngineOptions, options: RunOptions): ModelUnderTest {
  const reference = parseOnnxReference(given.slice(ONNX_PREFIX.length));
  return {
    given,
    name: reference.name,
    source: reference.source,
    roughParameters: async () => (await onnxSize(reference, options)).roughParameters,
    recommended: async () => recommendedIn((await resolveOnnx(given.slice(ONNX_PREFIX.length), options)).folder),
    async prepare(_, chainTokens) {
      requireOnnxInstalled();
      const resolved = await resolveOnnx(given.slice(ONNX_PREFIX.length), options);
      const open = async () =>
        (await import("../engines/onnx/engine.js")).openOnnxEngine(resolved, { ...settings, chainTokens }, options);
      return Object.assign(open, { weightsSha256: resolved.sha256 });
    },
  };
}

async function servedModel(entry: ServerEntry, options: RunOptions): Promise<ModelUnderTest> {
  const open = async () => (await import("../engines/http/engine.js")).openHttpEngine(entry, options);
  return {
    given: [entry.url].flat().join(),
    ...(await nameServer(entry, options)),
    async prepare(vet) {
      // A wrong key or name is found now, and not after the models before this one have run.
      const server = await open();
      try {
        await vet?.(server);
      } finally {
        await server.close();
      }
      return open;
    },
  };
}

/** Checkpoints often share a name, as sft/final and dpo/final do. Those get their parent folder as well. */
function withDistinctName(model: ModelUnderTest, _: number, all: ModelUnderTest[]): ModelUnderTest {
  const others = all.filter((other) => other.name === model.name && other.given !== model.given);
  if (model.source.startsWith("server:") && others.some(({ source }) => source === model.source)) {
    throw new DocotError(
      `Two servers both call their model "${model.name}".`,
      'If they are copies of one model, join their URLs with a comma. If not, give each a "name" in an experiment file.',
    );
  }
  const clashes = others.some(({ source }) => source !== model.source);
  if (clashes && model.place?.label)
    throw new DocotError(`Two models are both called "${model.name}".`, "Give each its own label.");
  const named = model.name.includes("/") ? (model.place?.series ?? model.source) : model.source;
  const parent = basename(dirname(named)).replace(/^(hf|onnx|server):|^\.$/, "");
  return clashes && parent ? { ...model, name: `${parent}/${model.name}` } : model;
}

/** Chooses an engine for each model. Native code is loaded only when one is opened. */
export async function modelsFor(
  members: LinedUp[],
  settings: ModelSettings,
  options: RunOptions,
): Promise<ModelUnderTest[]> {
  const models: ModelUnderTest[] = [];
  const adapterBytes = new Map<string, number>();
  function modelOf({ model, base = settings.base }: LinedUp) {
    if (typeof model !== "string") return servedModel(model, options);
    if (model.startsWith(ONNX_PREFIX)) return onnxModel(model, settings, options);
    return ggufModel(model, { ...settings, base }, options, adapterBytes);
  }
  for (const entry of members) {
    const model = await modelOf(entry);
    models.push({ ...model, name: entry.label ?? entry.name ?? model.name, place: placeOf(entry, model.source) });
  }
  return models.map(withDistinctName);
}

export const modelsOf = async (entries: ModelEntry[], settings: ModelSettings, options: RunOptions) =>
  modelsFor(await lineUp(entries, settings.every, options), settings, options);

/** For a judge or a rewriter. */
export async function oneModel(
  entry: ModelEntry,
  settings: EngineOptions,
  options: RunOptions,
): Promise<ModelUnderTest> {
  const [model, ...others] = await modelsOf([entry], settings, options);
  if (model && others.length === 0) return model;
  throw new DocotError(
    `"${unlabelled(entry)}" is a family of models.`,
    `Name one of them, such as ${others.at(-1)?.given}.`,
  );
}
