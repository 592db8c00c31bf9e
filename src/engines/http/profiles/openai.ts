import { UNKNOWN_CONTEXT } from "../../engine.js";
import { GREEDY, type ServerProfile } from "./profile.js";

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
