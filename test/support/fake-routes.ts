import { Template } from "@huggingface/jinja";

const CHATML_STAND_IN = `{%- for message in messages -%}
  {{- '<|im_start|>' + message.role + '\n' + message.content + '<|im_end|>\n' -}}
{%- endfor -%}
{%- if add_generation_prompt -%}
  {{- '<|im_start|>assistant\n' -}}
{%- endif -%}`;

export const OWNERS = { vllm: "vllm", "llama-server": "llamacpp", sglang: "sglang", openai: "system" };

export const refusal = (status, message) => Object.assign(new Error(message), { status });

/** Each profile's own routes, as functions from a request's body to the answer. */
export function routesOf(
  { profile, template, weights, version, context, tellsTemplate, ollama, logprob },
  { encode, decode },
) {
  const tokenize = (noTemplate) => (body) => {
    if (!body.messages) return { tokens: encode(body.prompt, { wrapped: body.add_special_tokens ?? true }) };
    if (!template) throw refusal(400, noTemplate);
    const variables = { ...body, ...body.chat_template_kwargs, bos_token: "<s>", eos_token: "</s>" };
    return { tokens: encode(new Template(template).render(variables)) };
  };
  const scored = (tokens) => tokens.map((token, index) => [index > 0 ? logprob(decode([token])) : null, token, null]);
  const told = { chat_template: template ?? undefined, bos_token: "<s>", eos_token: "</s>" };
  return {
    vllm: {
      "/version": () => ({ version }),
      "/v1/completions": ({ prompt }) => {
        const positions = scored(prompt).map(([logprob, token]) => logprob && { [token]: { logprob } });
        return { choices: [{ text: "b", prompt_logprobs: positions }] };
      },
      "/tokenize": tokenize("You must provide a chat template if the tokenizer does not define one."),
      "/detokenize": ({ tokens }) => ({ prompt: decode(tokens) }),
      ...(tellsTemplate && { "/tokenizer_info": () => told }),
    },
    sglang: {
      "/generate": ({ input_ids, logprob_start_len }) => ({
        meta_info: { input_token_logprobs: scored(input_ids.slice(logprob_start_len)) },
      }),
      "/get_server_info": () => ({ version, model_path: weights, dtype: "bfloat16", quantization: "fp8" }),
      "/v1/tokenize": tokenize("Cannot use chat template functions because tokenizer.chat_template is not set"),
      "/v1/detokenize": ({ tokens, skip_special_tokens = true }) => ({
        text: decode(tokens, { control: !skip_special_tokens }),
      }),
    },
    "llama-server": {
      "/props": () => ({
        ...told,
        chat_template: template ?? CHATML_STAND_IN,
        default_generation_settings: { n_ctx: context },
        total_slots: 3,
        model_path: weights,
        model_ftype: "Q4_K - Medium",
        build_info: version,
      }),
      "/tokenize": ({ content, add_special = false, parse_special = true }) => ({
        tokens: encode(content, { wrapped: add_special, control: parse_special }),
      }),
      "/detokenize": ({ tokens }) => ({ content: decode(tokens) }),
    },
    openai: ollama?.version
      ? { "/api/version": () => ({ version: ollama.version }), "/api/show": () => ({ parameters: ollama.parameters }) }
      : {},
  }[profile];
}

const OPENAI_FIELDS =
  /^(model|messages|prompt|max_(completion_)?tokens|temperature|top_p|seed|n|(frequency|presence)_penalty|stream(_options)?)$/;

/** The events of one reply. `said` is its text, or `{ reasoning, content }` where a chat API keeps the two apart. */
export function eventsOf({ profile, context, chunkSize, replyLimit }, body, promptTokens, said) {
  const unknown = profile === "openai" && Object.keys(body).find((field) => !OPENAI_FIELDS.test(field));
  if (unknown) throw refusal(400, `Unrecognized request argument supplied: ${unknown}`);
  const asked = body.max_tokens ?? body.max_completion_tokens ?? 16;
  if (promptTokens + (profile === "sglang" ? asked : 1) > context)
    throw refusal(400, `This model's maximum context length is ${context} tokens.`);

  const usage = (count) => ({ prompt_tokens: promptTokens, completion_tokens: count });
  const running = (count) => ({
    ...(body.stream_options?.continuous_usage_stats && { usage: usage(count) }),
    ...(body.timings_per_token && { timings: { cache_n: 1, prompt_n: promptTokens - 1, predicted_n: count } }),
  });
  const limit = Math.min(asked, context - promptTokens, replyLimit);
  const events = [];
  let count = 0;
  for (const [field, text] of Object.entries(typeof said === "string" ? { content: said } : said)) {
    const tokens = [...text].slice(0, limit - count);
    while (tokens.length > 0) {
      const chunk = tokens.splice(0, chunkSize);
      count += chunk.length;
      const choice = body.messages ? { delta: { content: null, [field]: chunk.join("") } } : { text: chunk.join("") };
      events.push({ choices: [{ ...choice, finish_reason: null }], ...running(count) });
    }
  }
  const ended = count < limit;
  return [
    ...events,
    { choices: [{ finish_reason: ended ? "stop" : "length" }] },
    { choices: [], usage: usage(ended && profile !== "openai" ? count + 1 : count) },
  ];
}
