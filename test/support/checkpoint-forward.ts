// A plain forward pass in the conventions of transformers. It shares nothing with the converter or with llama.cpp.

const dot = (a, b) => a.reduce((sum, value, index) => sum + value * b[index], 0);
const add = (a, b) => a.map((value, index) => value + b[index]);
const chunks = (values, size) =>
  Array.from({ length: values.length / size }, (_, index) => values.slice(index * size, (index + 1) * size));

function frequency(pair, size, config) {
  const rope = { rope_theta: 10000, ...config, ...config.rope_scaling, ...config.rope_parameters };
  const plain = rope.rope_theta ** ((-2 * pair) / size);
  if (rope.rope_type !== "llama3") return plain;
  const turns = (rope.original_max_position_embeddings * plain) / (2 * Math.PI);
  const ramp = (turns - rope.low_freq_factor) / (rope.high_freq_factor - rope.low_freq_factor);
  const kept = Math.min(1, Math.max(0, ramp));
  return kept * plain + ((1 - kept) * plain) / rope.factor;
}

function rotate(head, position, config) {
  const half = head.length / 2;
  return head.map((value, index) => {
    const angle = position * frequency(index % half, head.length, config);
    return value * Math.cos(angle) + (index < half ? -head[index + half] : head[index - half]) * Math.sin(angle);
  });
}

function attend(query, keys, values) {
  const weights = keys.map((key) => Math.exp(dot(query, key) / Math.sqrt(query.length)));
  const total = weights.reduce((sum, weight) => sum + weight);
  return query.map((_, index) => weights.reduce((sum, weight, at) => sum + weight * values[at][index], 0) / total);
}

/** The logits after the last token. */
export function forward(config, tensors, tokens) {
  const headSize = config.head_dim ?? config.hidden_size / config.num_attention_heads;
  const group = config.num_attention_heads / config.num_key_value_heads;
  const valuesOf = (name) => tensors[name]?.values;
  function linear(name, input) {
    const [matrix, bias] = [valuesOf(`${name}.weight`), valuesOf(`${name}.bias`)];
    const row = (index) => dot(input, matrix.subarray(index * input.length)) + (bias?.[index] ?? 0);
    return Array.from({ length: matrix.length / input.length }, (_, index) => row(index));
  }
  function norm(name, input) {
    const size = Math.sqrt(dot(input, input) / input.length + config.rms_norm_eps);
    return input.map((value, index) => (value / size) * valuesOf(`${name}.weight`)[index]);
  }

  function attention(name, inputs) {
    const heads = (part) => inputs.map((input) => chunks(linear(`${name}.${part}_proj`, input), headSize));
    const normed = (part, head) => (config.model_type === "qwen3" ? norm(`${name}.${part}_norm`, head) : head);
    const rotated = (part) => heads(part).map((all, at) => all.map((head) => rotate(normed(part, head), at, config)));
    const [queries, keys, values] = [rotated("q"), rotated("k"), heads("v")];
    return queries.map((all, at) => {
      const seen = (rows, head) => rows.slice(0, at + 1).map((row) => row[Math.floor(head / group)]);
      const mixed = all.flatMap((query, head) => attend(query, seen(keys, head), seen(values, head)));
      return linear(`${name}.o_proj`, mixed);
    });
  }
  function feedForward(name, input) {
    const up = linear(`${name}.up_proj`, input);
    const gated = linear(`${name}.gate_proj`, input).map((gate, index) => (gate / (1 + Math.exp(-gate))) * up[index]);
    return linear(`${name}.down_proj`, gated);
  }

  const embeddings = chunks([...valuesOf("model.embed_tokens.weight")], config.hidden_size);
  let states = tokens.map((token) => embeddings[token]);
  for (let index = 0; index < config.num_hidden_layers; index++) {
    const layer = `model.layers.${index}`;
    const inputs = states.map((state) => norm(`${layer}.input_layernorm`, state));
    states = attention(`${layer}.self_attn`, inputs)
      .map((output, at) => add(states[at], output))
      .map((state) => add(state, feedForward(`${layer}.mlp`, norm(`${layer}.post_attention_layernorm`, state))));
  }
  return linear(config.tie_word_embeddings ? "model.embed_tokens" : "lm_head", norm("model.norm", states.at(-1)));
}
