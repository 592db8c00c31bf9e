// A plain forward pass in the conventions of transformers. It shares nothing with the converter or with llama.cpp.

const dot = (a, b) => a.reduce((sum, value, index) => sum + value * b[index], 0);
const add = (a, b) => a.map((value, index) => value + b[index]);
const chunks = (values, size) =>
  Array.from({ length: values.length / size }, (_, index) => values.slice(index * size, (index + 1) * size));

function ropeOf(config, slides) {
  if (slides) return { rope_theta: config.rope_local_base_freq ?? config.rope_theta };
  return { rope_theta: 10000, ...config, ...config.rope_scaling, ...config.rope_parameters };
}

const clamp = (share) => Math.min(1, Math.max(0, share));

function frequency(pair, size, rope) {
  const plain = rope.rope_theta ** ((-2 * pair) / size);
  const turns = (rope.original_max_position_embeddings * plain) / (2 * Math.PI);
  const pairWith = (count) =>
    (size * Math.log(rope.original_max_position_embeddings / (2 * Math.PI * count))) / (2 * Math.log(rope.rope_theta));
  const [fast, slow] = [Math.max(0, Math.floor(pairWith(rope.beta_fast))), Math.ceil(pairWith(rope.beta_slow))];
  const kept = {
    llama3: clamp((turns - rope.low_freq_factor) / (rope.high_freq_factor - rope.low_freq_factor)),
    yarn: 1 - clamp((pair - fast) / (slow - fast)),
    linear: 0,
  }[rope.rope_type];
  return kept === undefined ? plain : kept * plain + ((1 - kept) * plain) / rope.factor;
}

function rotate(head, position, rope) {
  const half = head.length / 2;
  return head.map((value, index) => {
    const angle = position * frequency(index % half, head.length, rope);
    const other = index < half ? -head[index + half] : head[index - half];
    return (value * Math.cos(angle) + other * Math.sin(angle)) * (rope.attention_factor ?? 1);
  });
}

const silu = (x) => x / (1 + Math.exp(-x));
const gelu = (x) => (x / 2) * (1 + Math.tanh(Math.sqrt(2 / Math.PI) * (x + 0.044715 * x ** 3)));

function attend(query, keys, values) {
  const weights = keys.map((key) => Math.exp(dot(query, key) / Math.sqrt(query.length)));
  const total = weights.reduce((sum, weight) => sum + weight);
  return query.map((_, index) => weights.reduce((sum, weight, at) => sum + weight * values[at][index], 0) / total);
}

/** The logits after the last token. */
export function forward(config, tensors, tokens) {
  const headSize = config.head_dim ?? config.hidden_size / config.num_attention_heads;
  const group = config.num_attention_heads / config.num_key_value_heads;
  const [isOlmo, isGemma] = ["olmo", "gemma"].map((family) => config.model_type.startsWith(family));
  const valuesOf = (name) => tensors[name]?.values;
  function linear(name, input) {
    const [matrix, bias] = [valuesOf(`${name}.weight`), valuesOf(`${name}.bias`)];
    const row = (index) => dot(input, matrix.subarray(index * input.length)) + (bias?.[index] ?? 0);
    return Array.from({ length: matrix.length / input.length }, (_, index) => row(index));
  }
  function norm(name, input) {
    const size = Math.sqrt(dot(input, input) / input.length + config.rms_norm_eps);
    return input.map((value, index) => (value / size) * (valuesOf(`${name}.weight`)[index] + (isGemma ? 1 : 0)));
  }

  function attention(name, inputs, slides, rotates) {
    const rope = ropeOf(config, slides);
    const whole = (part, all) => (isOlmo && part !== "v" ? norm(`${name}.${part}_norm`, all) : all);
    const heads = (part) => inputs.map((input) => chunks(whole(part, linear(`${name}.${part}_proj`, input)), headSize));
    const normed = (part, head) =>
      config.model_type === "qwen3" || isGemma ? norm(`${name}.${part}_norm`, head) : head;
    const rotated = (part) =>
      heads(part).map((all, at) => all.map((head) => rotate(normed(part, head), rotates ? at : 0, rope)));
    const [queries, keys, values] = [rotated("q"), rotated("k"), heads("v")];
    return queries.map((all, at) => {
      const first = slides ? Math.max(0, at + 1 - config.sliding_window) : 0;
      const seen = (rows, head) => rows.slice(first, at + 1).map((row) => row[Math.floor(head / group)]);
      const mixed = all.flatMap((query, head) => attend(query, seen(keys, head), seen(values, head)));
      return linear(`${name}.o_proj`, mixed);
    });
  }
  function feedForward(name, input) {
    const up = linear(`${name}.up_proj`, input);
    const gated = linear(`${name}.gate_proj`, input).map((gate, index) => (isGemma ? gelu : silu)(gate) * up[index]);
    return linear(`${name}.down_proj`, gated);
  }

  const embeddings = chunks([...valuesOf("model.embed_tokens.weight")], config.hidden_size);
  let states = tokens.map((token) =>
    embeddings[token].map((value) => value * (isGemma ? Math.sqrt(config.hidden_size) : 1)),
  );
  for (let index = 0; index < config.num_hidden_layers; index++) {
    const layer = `model.layers.${index}`;
    const slides = isGemma ? (index + 1) % 6 !== 0 : config.layer_types?.[index] === "sliding_attention";
    const before = (name, state) => (isOlmo ? state : norm(`${layer}.${name}_layernorm`, state));
    const after = (name, output) => (isOlmo || isGemma ? norm(`${layer}.${name}_layernorm`, output) : output);
    const inputs = states.map((state) => before("input", state));
    const fed = (state) => feedForward(`${layer}.mlp`, before(isGemma ? "pre_feedforward" : "post_attention", state));
    states = attention(`${layer}.self_attn`, inputs, slides, config.no_rope_layers?.[index] !== 0)
      .map((output, at) => add(states[at], after("post_attention", output)))
      .map((state) => add(state, after("post_feedforward", fed(state))));
  }
  return linear(config.tie_word_embeddings ? "model.embed_tokens" : "lm_head", norm("model.norm", states.at(-1)));
}
