import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Engine, EngineOptions, Facts } from "../engine.js";
import type { Dispatcher } from "../local/dispatcher.js";
import { completer } from "../local/jobs.js";
import { replyRoom } from "../local/settings.js";
import type { ModelFacts } from "./inspect.js";
import type { Weights } from "./plan.js";
import type { Vocabulary } from "./vocabulary.js";

export interface LlamaEngine extends Engine {
  /** The same loaded weights with another adapter or none, in this engine's place. Nothing if they must be loaded anew. */
  switchTo(weights: Weights, recorded?: Facts): LlamaEngine | undefined;
}

interface Loaded {
  base: Omit<Engine, "complete">;
  weights: Weights;
  options: EngineOptions;
  vocabulary: Vocabulary;
  dispatcher: Dispatcher;
  reuse: boolean;
  room: number;
  isClosed(): boolean;
}

/** What tells a model from every other, in run folders and in the keys of trials. */
export const identityOf = ({ sha256, adapter }: Weights): string =>
  adapter ? createHash("sha256").update(`${sha256}\n${adapter.sha256}\n`).digest("hex") : sha256;

const takesAdapters = ({ adapter, adapterBytes }: Weights) => Boolean(adapter ?? adapterBytes);

/** An adapter's matrices have kernels of their own, which passes must be shaped for. */
export function readyForAdapters(model: ModelFacts, weights: Weights): ModelFacts {
  if (!takesAdapters(weights)) return model;
  const templateSource = weights.adapter?.templateSource ?? model.templateSource;
  return { ...model, templateSource, matrixTypes: [...model.matrixTypes, "F32"] };
}

/** The loaded weights as one model: the base itself, or the base with an adapter. */
export function adapted(loaded: Loaded, weights = loaded.weights): LlamaEngine {
  const { base, options, vocabulary, dispatcher, reuse, room } = loaded;
  const { adapter } = weights;
  const templateOf = (of: Weights) => (of.adapter ? vocabulary.templateWith(of.adapter) : base.info.template);
  const onJob = adapter && { adapter: { path: adapter.path, endToken: adapter.endToken } };
  const complete = completer({
    tokenize: (prompt) => vocabulary.tokenize(prompt),
    dispatcher: { submit: (job, onFirstToken) => dispatcher.submit({ ...job, ...onJob }, onFirstToken) },
    reuse,
    room,
  });
  let [underWay, replaced] = [0, false];
  return {
    ...base,
    info: {
      ...base.info,
      weightsSha256: identityOf(weights),
      template: templateOf(weights),
      ...(adapter && { adapter: { sha256: adapter.sha256, baseSha256: weights.sha256 } }),
    },
    async complete(request, routing) {
      // The tokenizer may be gone.
      if (replaced || loaded.isClosed()) throw new Error("The engine is closed.");
      underWay++;
      return complete(request, routing).finally(() => underWay--);
    },
    switchTo(next, recorded) {
      if (next.sha256 !== weights.sha256 || !takesAdapters(loaded.weights)) return undefined;
      if (underWay > 0 || loaded.isClosed()) return undefined;
      if (recorded && !isDeepStrictEqual(recorded, base.info.numerics)) return undefined;
      if (replyRoom(templateOf(next), options) !== replyRoom(templateOf(weights), options)) return undefined;
      replaced = true;
      // Each model counts its own work.
      for (const counters of [dispatcher.usage, dispatcher.passes])
        for (const name of Object.keys(counters)) Object.assign(counters, { [name]: 0 });
      return adapted(loaded, next);
    },
  };
}
