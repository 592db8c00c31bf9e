export const THINK_START = "<think>";
export const THINK_END = "</think>";
export const THINK_TAGS = [THINK_START, THINK_END];

/** How a family of models marks its thinking. `gap` is what its training data has between a mark and the text. */
export interface ThinkMarks {
  start: string;
  end: string;
  gap: string;
}

export const THINK: ThinkMarks = { start: THINK_START, end: THINK_END, gap: "\n" };
/** Magistral and Ministral. */
export const MISTRAL_THINK: ThinkMarks = { start: "[THINK]", end: "[/THINK]", gap: "" };
/** gpt-oss thinks in one message and answers in the next. */
export const CHANNELS: ThinkMarks = {
  start: "<|channel|>analysis<|message|>",
  end: "<|end|><|start|>assistant<|channel|>final<|message|>",
  gap: "",
};

/** Ends the thinking, so that the answer comes next. */
export const closingOf = ({ end, gap }: ThinkMarks) => `${gap}${end}${gap}${gap}`;

/** A prefill around the mark that docot wrote to end its reasoning. That mark, unlike the rest, is control tokens. */
export function aroundEndMark(prefill: string): [before: string, mark: string, after: string] {
  const mark = [MISTRAL_THINK.end, CHANNELS.end].find((end) => prefill.includes(end)) ?? "";
  const at = prefill.lastIndexOf(mark);
  return [prefill.slice(0, at), mark, prefill.slice(at + mark.length)];
}

// A server that drops control tokens leaves gpt-oss's "analysis" and "assistantfinal" stuck to the text.
const START = String.raw`<think>|\[THINK\]|(?:(?:<\|end\|>)?<\|start\|>assistant)?<\|channel\|>(?:analysis|commentary)<\|message\|>|^analysis(?=[A-Z])|^analysis(?=[\s\S]*assistantfinal)`;
const END = String.raw`<\/think>|\[\/THINK\]|(?:(?:<\|end\|>)?<\|start\|>assistant)?<\|channel\|>final<\|message\|>|assistantfinal`;
const ENDS = new RegExp(END, "g");
const BLOCK = String.raw`(?:${START})[\s\S]*?(?:${END}|$)`;
const BLOCKS = new RegExp(String.raw`${BLOCK}|<\|return\|>`, "g");
const OPENING_BLOCK = new RegExp(String.raw`^\s*${BLOCK}`);
const OPENING_MARK = new RegExp(String.raw`^\s*(?:${START})`);

/** A reply without its think blocks. One that never ends takes the rest of the reply with it. */
export const withoutThinking = (reply: string) => reply.replace(BLOCKS, "");

/** The think block that opens a reply, or "". */
export const openingBlock = (reply: string) => reply.match(OPENING_BLOCK)?.[0] ?? "";

/** Whether the reply to this prompt begins inside a think block. */
export const endsInsideBlock = (prompt: string) => new RegExp(START).test(prompt.split(ENDS).at(-1) ?? "");

/** The think block of a reply that began inside one. */
export function thoughtOf(reply: string): { text: string; ended: boolean } {
  const end = reply.search(ENDS);
  return { text: (end < 0 ? reply : reply.slice(0, end)).replace(OPENING_MARK, "").trim(), ended: end >= 0 };
}

/** What a reply says once it has thought. The think block's opening mark may have been in the prompt. */
export const spokenPart = (reply: string) =>
  withoutThinking(reply)
    .split(ENDS)
    .findLast((part) => part.trim() !== "") ?? "";
