// The marks around a model's thinking, in chat templates, prompts and replies alike.

/** How a family of models marks its thinking. `gap` is what its training data has between a mark and the text. */
export interface ThinkMarks {
  start: string;
  end: string;
  gap: string;
}

export const THINK: ThinkMarks = { start: "<think>", end: "</think>", gap: "\n" };
export const THINK_TAGS = [THINK.start, THINK.end];
/** gpt-oss thinks in one message and answers in the next. */
export const CHANNELS: ThinkMarks = {
  start: "<|channel|>analysis<|message|>",
  end: "<|end|><|start|>assistant<|channel|>final<|message|>",
  gap: "",
};
/** Those that are no pair of tags: Mistral's, Gemma's, Kimi's, Cohere's, Apertus's and Sky-T1's. */
const OTHER_MARKS: ThinkMarks[] = [
  { start: "[THINK]", end: "[/THINK]", gap: "" },
  { start: "<|channel>thought\n", end: "<channel|>", gap: "" },
  { start: "◁think▷", end: "◁/think▷", gap: "" },
  { start: "<|START_THINKING|>", end: "<|END_THINKING|>", gap: "" },
  { start: "<|inner_prefix|>", end: "<|inner_suffix|>", gap: "" },
  { start: "<|begin_of_thought|>", end: "<|end_of_thought|>", gap: "\n" },
];

/** The names of tags, such as <thought> and <seed:think>. */
const NAME = String.raw`(?:\w{1,20}[:|])?(?:think|thinking|thoughts?)(?::\w{1,20})?`;
/** These mark thinking only if the prompt opens them. A reply that opens one itself may give its answer in it. */
const LOOSE_NAME = `${NAME}|reasoning|scratchpad`;

const spelt = (side: "start" | "end") => OTHER_MARKS.map((marks) => marks[side].replace(/[[\]|]/g, "\\$&")).join("|");
const channel = (name: string) => String.raw`(?:(?:<\|end\|>)?<\|start\|>assistant)?<\|channel\|>${name}<\|message\|>`;
// A server that drops control tokens leaves gpt-oss's "analysis" and "assistantfinal" stuck to the text.
const OTHER_START = String.raw`${spelt("start")}|${channel("(?:analysis|commentary)")}|^analysis(?=[A-Z])|^analysis(?=[\s\S]*assistantfinal)`;
const OTHER_END = `${spelt("end")}|${channel("final")}|assistantfinal`;
const END = `</${NAME}>|${OTHER_END}`;
const ENDS = new RegExp(END, "g");
const LOOSE_ENDS = new RegExp(`</(${LOOSE_NAME})>|${OTHER_END}`, "g");

/** A tag is closed by its own end if that comes, and otherwise by any. */
const block = (name: string) => String.raw`<(${name})>[\s\S]*?</\1>|(?:<${name}>|${OTHER_START})[\s\S]*?(?:${END}|$)`;
const BLOCKS = new RegExp(String.raw`${block(NAME)}|<\|return\|>`, "g");
const HIDDEN_BLOCKS = new RegExp(String.raw`${block(`(?!thinking>|thoughts?>)${NAME}`)}|<\|return\|>`, "g");
const OPENING_BLOCK = new RegExp(String.raw`^\s*(?:${block(NAME)})`);
const OPENING_MARK = new RegExp(String.raw`^\s*(?:<${NAME}>|${OTHER_START})`);
// After a space, most tags are only spoken of: "Reason inside <thinking> tags".
const OPEN_IN_PROMPT = new RegExp(`${THINK.start}|(?<! )<(?:${LOOSE_NAME})>|${OTHER_START}`);

/** The marks that a text has one or both of. */
export function marksIn(text: string): ThinkMarks[] {
  const names = new Set([...text.matchAll(new RegExp(`</?(${LOOSE_NAME})>`, "g"))].map(([, name]) => name));
  const tags = [...names].map((name) =>
    name === "think" ? THINK : { start: `<${name}>`, end: `</${name}>`, gap: "\n" },
  );
  const others = [...OTHER_MARKS, CHANNELS].filter(({ start, end }) => text.includes(start) || text.includes(end));
  return [...tags.filter((marks) => marks === THINK), ...others, ...tags.filter((marks) => marks !== THINK)];
}

/** Ends the thinking, so that the answer comes next. */
export const closingOf = ({ end, gap }: ThinkMarks) => `${gap}${end}${gap}${gap}`;

/** A prefill around the mark that docot wrote to end its reasoning. That mark, unlike the rest, may be control tokens. */
export function aroundEndMark(prefill: string): [before: string, mark: string, after: string] {
  const { 0: mark = "", index = prefill.length } = [...prefill.matchAll(LOOSE_ENDS)].at(-1) ?? {};
  return [prefill.slice(0, index), mark, prefill.slice(index + mark.length)];
}

/** A reply without its think blocks. One that never ends takes the rest of the reply with it. */
export const withoutThinking = (reply: string) => reply.replace(BLOCKS, "");

/** The same, but for the tags that a prompt may ask any model to reason in: that reasoning is written in the open. */
export const visiblePart = (reply: string) => reply.replace(HIDDEN_BLOCKS, "");

/** The think block that opens a reply, or "". */
export const openingBlock = (reply: string) => reply.match(OPENING_BLOCK)?.[0] ?? "";

/** Whether the reply to this prompt begins inside a think block. */
export const endsInsideBlock = (prompt: string) => OPEN_IN_PROMPT.test(prompt.split(LOOSE_ENDS).at(-1) ?? "");

/** The think block of a reply that began inside one, and what follows it. A pair of other tags within it does not end it. */
export function thoughtOf(reply: string): { text: string; ended: boolean; rest: string } {
  const body = reply.replace(OPENING_MARK, "");
  const ends = [...body.matchAll(LOOSE_ENDS)];
  const end =
    ends.find(([mark]) => mark === THINK.end) ??
    ends.find(({ 1: name, index }) => !name || body.lastIndexOf(`<${name}>`, index) <= 0);
  const rest = end ? body.slice(end.index + end[0].length) : "";
  return { text: body.slice(0, end?.index).trim(), ended: end !== undefined, rest };
}

/** What a reply says once it has thought. The think block's opening mark may have been in the prompt. */
export const spokenPart = (reply: string) =>
  withoutThinking(reply)
    .split(ENDS)
    .findLast((part) => part.trim() !== "") ?? "";
