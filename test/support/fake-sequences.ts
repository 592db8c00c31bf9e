export const END = 0;
const mix = (state, token, kernel) => (Math.imul(state ^ token, 0x9e3779b1) + kernel) >>> 3;

// Which kernel llama.cpp picks: for weights by a pass's rows, and for attention by one sequence's as well.
const WEIGHT_KERNELS = {
  Q8_0: () => 0,
  F16: (rows) => (rows >= 2 ? 0 : 1),
  Q4_K: (rows) => (rows >= 8 && rows % 4 === 0 ? 0 : rows),
};
const attentionKernel = (flash, width, rows) => (flash ? (width >= 64 ? 0 : rows > 1 ? 1 : 2) : width >= 2 ? 0 : 1);

/**
 * A model whose every position depends on all before it, and on the kernels that computed each, as llama.cpp's do.
 * It mostly counts on from the last token, so that some drafts hold and some do not.
 */
export function fakeSequences(count, { type, flashAttention }, { diskFullAfter = Infinity, failPass = -1, room } = {}) {
  const caches = Array.from({ length: count }, () => []);
  const files = new Map();
  const passes = [];
  let saves = 0;
  function evaluate(slot, tokens, rows) {
    const kernel = 3 * WEIGHT_KERNELS[type](rows) + attentionKernel(flashAttention, tokens.length, rows);
    if (caches[slot].length + tokens.length > room) throw new Error("the context is full");
    return tokens.map((token) => {
      const state = mix(caches[slot].at(-1) ?? 1, token, kernel);
      caches[slot].push(state);
      return state % 5 === 0 ? state % 11 : 1 + (token % 3);
    });
  }
  return {
    count,
    passes,
    async rewind(slot, length) {
      if (length > caches[slot].length) throw new Error("rewound past the end");
      caches[slot].length = length;
    },
    prefill: async (slot, tokens) => void evaluate(slot, tokens, tokens.length),
    async decode(lanes) {
      if (passes.push(lanes.map(({ slot }) => slot)) === failPass) throw new Error("the pass failed");
      const [
        {
          slot: first,
          tokens: { length: width },
        },
      ] = lanes;
      if (lanes.some(({ slot, tokens }, index) => slot !== first + index || tokens.length !== width))
        throw new Error("the pass was split");
      return lanes.map(({ slot, tokens }) => evaluate(slot, tokens, lanes.length * width));
    },
    async save(slot, file) {
      if (saves++ >= diskFullAfter) throw new Error("no space left");
      files.set(file, [...caches[slot]]);
    },
    async load(slot, file) {
      caches[slot] = [...files.get(file)];
    },
    isEnd: (token) => token === END,
    text: (reply) => reply.join(" "),
  };
}

/** The reply if every position meets its usual kernels: those of prefill, and from the prompt's last token on, of decoding. */
export function replyAlone({ tokens, maxTokens }, { flashAttention, drafts } = {}) {
  const decoding = drafts && !flashAttention ? 0 : 1;
  let state = tokens.slice(0, -1).reduce((before, token) => mix(before, token, 0), 1);
  const reply = [];
  for (let token = tokens.at(-1); reply.length < maxTokens; reply.push(token)) {
    state = mix(state, token, decoding);
    token = state % 5 === 0 ? state % 11 : 1 + (token % 3);
    if (token === END) break;
  }
  return reply.join(" ");
}
