import { type ChatTemplate, type Facts, type Sampling, UNKNOWN_CONTEXT } from "../../engine.js";
import type { Client } from "../client.js";
import type { ModelCard } from "../model-card.js";

export interface ServerTokenizer {
  /** Control tokens in the text become control tokens. `wrapped` adds what the vocabulary puts around a text. */
  encode(text: string, wrapped?: boolean): Promise<number[]>;
  decode(tokens: number[]): Promise<string>;
  isControl(spelling: string): Promise<boolean>;
}

/** What one endpoint serves, and how to ask it. */
export interface ServerInfo {
  /** All that the server tells of which weights these are. No server tells their hash. */
  weights: Facts;
  numerics: Facts;
  quantisation?: string;
  context: number;
  /** Enough requests to keep it full. */
  concurrency: number;
  tokenizer?: ServerTokenizer;
  /** The vocabulary's BOS and EOS as text, where the server tells them. */
  bos?: string;
  eos?: string;
  /** End tokens that may show at the end of a reply's text. */
  shownEnds?: string[];
  /** It keeps a cache apart for each `cache_salt`. */
  takesSalt?: boolean;
  template(): Promise<ChatTemplate | null>;
  /** The request's fields besides model, prompt and limit. `fresh` asks for no cached prefix. */
  fields(fresh: boolean): object;
  /** The fields that take the place of greedy decoding. */
  sampled(sampling: Sampling): object;
  takesTopK?: boolean;
  /** The log-probability of each of the tokens from `start` on, given those before it. */
  logprobs?(tokens: number[], start: number, fresh: boolean): Promise<(number | null | undefined)[]>;
}

export type ServerProfile = (client: Client, card: ModelCard) => Promise<ServerInfo>;

/** Whatever is left out comes from the server's flags or the model's generation_config.json. */
export const GREEDY = { temperature: 0, top_p: 1, frequency_penalty: 0, presence_penalty: 0, n: 1 };

export const gpuServerSampling = ({ temperature, topP = 1, topK = -1, seed }: Sampling) => ({
  temperature,
  top_p: topP,
  top_k: topK,
  seed,
});

/** What vLLM and SGLang both take. Usage comes with every chunk, so that it is known after hanging up. */
export const GPU_SERVER_FIELDS = {
  ...GREEDY,
  top_k: -1,
  min_p: 0,
  repetition_penalty: 1,
  seed: 0,
  min_tokens: 0,
  stop: [],
  ignore_eos: false,
  echo: false,
  skip_special_tokens: false,
  stream_options: { include_usage: true, continuous_usage_stats: true },
};

/** Any other server. Unknown fields are an error at OpenAI, so only its own are sent. */
export const openai: ServerProfile = async (_client, card) => ({
  weights: { model: card.id },
  numerics: {},
  context: card.max_model_len ?? UNKNOWN_CONTEXT,
  concurrency: 8,
  // A server adds its own BOS to text.
  bos: "",
  // The server frames the message out of sight.
  template: async () => ({ source: "{{ messages[0].content }}", bos: "", eos: "" }),
  fields: () => ({ ...GREEDY, stream_options: { include_usage: true } }),
  sampled: ({ temperature, topP = 1, seed }) => ({ temperature, top_p: topP, seed }),
});
