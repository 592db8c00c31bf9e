import { stat } from "node:fs/promises";
import { setImmediate } from "node:timers/promises";
import type {
  CustomBatchingPrioritizationStrategy,
  EvaluationPriority,
  LlamaContextSequence,
  LlamaModel,
  Token,
} from "node-llama-cpp";
import type { NativeConfig } from "../local/native-config.js";
import type { Sequences } from "./slot.js";

export interface ContextConfig extends Pick<NativeConfig, "flashAttention" | "cacheType" | "batchSize" | "context"> {
  slots: number;
  threads: number;
}

function refuseContextShift(): never {
  throw new Error("the context is full");
}

function noToken(): never {
  throw new Error("llama.cpp gave no token");
}

export async function createSequences(model: LlamaModel, config: ContextConfig): Promise<Sequences> {
  let expectedSequences = 1;

  // The library would batch in order of arrival, and could split a pass in two. Either changes speed or kernels.
  const onePassInSlotOrder: CustomBatchingPrioritizationStrategy = ({ items }) => {
    if (items.length !== expectedSequences) throw new Error("a forward pass was split");
    return items
      .toSorted((a, b) => a.evaluationPriority - b.evaluationPriority)
      .map((item) => ({ item, processAmount: item.tokens.length }));
  };

  const context = await model.createContext({
    sequences: config.slots,
    contextSize: config.context,
    batchSize: config.batchSize,
    threads: config.threads,
    flashAttention: config.flashAttention,
    experimentalKvCacheKeyType: config.cacheType,
    experimentalKvCacheValueType: config.cacheType,
    swaFullCache: true,
    failedCreationRemedy: false,
    batching: { itemPrioritizationStrategy: onePassInSlotOrder },
  });
  const sequences = Array.from({ length: config.slots }, () =>
    context.getSequence({ contextShift: { strategy: refuseContextShift }, checkpoints: { interval: false } }),
  );
  const at = (slot: number) => sequences[slot] as LlamaContextSequence;

  // A slot keeps one generator for life and is fed each token by hand, which spares building a sampler for every token.
  const generators = new Map<number, AsyncGenerator<Token, void, Token>>();

  async function decodeOne(slot: number, token: Token): Promise<number[]> {
    const generator =
      generators.get(slot) ??
      at(slot).evaluate([token], {
        temperature: 0,
        yieldEogToken: true,
        evaluationPriority: slot as EvaluationPriority,
      });
    generators.delete(slot);
    const next = await generator.next(token);
    if (next.done) noToken();
    generators.set(slot, generator);
    return [next.value];
  }

  async function decodeSeveral(slot: number, tokens: Token[]): Promise<number[]> {
    const generateNext = { token: true, options: { temperature: 0 } };
    const outputs = await at(slot).controlledEvaluate(
      tokens.map((token) => [token, { generateNext }]),
      { evaluationPriority: slot as EvaluationPriority },
    );
    return tokens.map((_, index) => outputs[index]?.next.token ?? noToken());
  }

  async function startPass(sequenceCount: number): Promise<void> {
    // Lets the library's dispatch loop end, so that it cannot pick up half of the next pass.
    await setImmediate();
    expectedSequences = sequenceCount;
  }

  return {
    count: config.slots,

    async rewind(slot, length) {
      const sequence = at(slot);
      // With `true`, the library may keep later cells that were computed from dropped text.
      await sequence.adaptStateToTokens(sequence.contextTokens.slice(0, length), false);
      if (sequence.nextTokenIndex !== length) throw new Error("llama.cpp could not rewind a sequence");
    },

    async prefill(slot, tokens) {
      await startPass(1);
      await at(slot).evaluateWithoutGeneratingNewTokens(tokens as Token[]);
    },

    async decode(lanes) {
      await startPass(lanes.length);
      const outcomes = await Promise.allSettled(
        lanes.map(({ slot, tokens }) =>
          tokens.length === 1 ? decodeOne(slot, tokens[0] as Token) : decodeSeveral(slot, tokens as Token[]),
        ),
      );
      return outcomes.map((outcome) => {
        if (outcome.status === "rejected") throw outcome.reason;
        return outcome.value;
      });
    },

    async save(slot, file) {
      const { fileSize } = await at(slot).saveStateToFile(file);
      if ((await stat(file)).size !== fileSize) throw new Error("a state file was cut short");
    },

    async load(slot, file) {
      // If loading fails, the library forgets the sequence's tokens but not its cells, so those go first.
      await at(slot).clearHistory();
      await at(slot).loadStateFromFile(file, { acceptRisk: true });
    },

    isEnd: (token) => model.isEogToken(token as Token),
    // The prompt's end is given so that a SentencePiece reply keeps its leading space.
    text: (reply, prompt) => model.detokenize(reply as Token[], true, prompt.slice(-3) as Token[]),
  };
}
