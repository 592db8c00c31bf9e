import type { Prompt } from "./engine.js";

/** How control tokens are spelt: <|im_end|>, </s>, [INST]. No server lists a vocabulary's own. */
export const CONTROL_SHAPE = /<(?=[^\s<>[\]]*\p{L})[^\s<>[\]]{1,60}>|\[(?=[^\s<>[\]]*\p{L})[^\s<>[\]]{1,60}\]/gu;

export const controlLookalikesIn = (text: string): string[] => text.match(CONTROL_SHAPE) ?? [];

/** A regular expression's source that matches any of these spellings, the longest first, or nothing if there are none. */
export function controlPattern(spellings: Iterable<string>): string {
  const longestFirst = [...spellings].sort((a, b) => b.length - a.length);
  return longestFirst.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|") || "(?!)";
}

// Llama 2 and the SentencePiece Mistrals were trained on turns that were tokenised one by one, so the first word after
// [/INST] has SentencePiece's opening space: "▁So", never "So".

const TURN_END = "[/INST]";

/** Formats with a space after [INST] have one after [/INST] too. Mistral's later ones have neither. */
export const turnOpensWithSpace = (before: string, after: string): boolean =>
  before.includes("[INST] ") && after.endsWith(TURN_END);

/** Texts whose tokens tell `addsTurnSpace` what a tokenizer does. */
export const SPACE_PROBES = [`${TURN_END}the`, `${TURN_END} the`, "\nthe"];

/** Many GGUFs of Mistral v0.3 have llama.cpp put a space after every control token, [/INST] too. */
export function addsTurnSpace(probed: number[][]): boolean {
  const [tight, spaced, bare] = probed.map((tokens) => tokens.at(-1));
  return tight === spaced && tight !== bare;
}

export const hasTurnSpace = ({ after, prefill }: Prompt) => after.endsWith(TURN_END) && prefill.startsWith(" ");

export const withoutTurnSpace = (prompt: Prompt): Prompt => ({ ...prompt, prefill: prompt.prefill.slice(1) });

/**
 * Whether a vocabulary's BOS is left out of a prompt whose template gave none. Fine-tunes of Llama 3 with a chat format
 * of their own, such as Tülu 3, were trained on what `apply_chat_template` gives. Any other such prompt gets the BOS: GGUFs
 * often have it taken out of their template, and older trainers added it to the template's text, as Zephyr's did.
 */
export const goesWithoutBos = (bos: string | undefined, { before, after }: Pick<Prompt, "before" | "after">): boolean =>
  bos === "<|begin_of_text|>" &&
  before !== "" &&
  after !== "" &&
  !before.startsWith(bos) &&
  !before.includes("<|start_header_id|>");
