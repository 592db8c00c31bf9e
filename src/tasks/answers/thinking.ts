export const THINK_START = "<think>";
export const THINK_END = "</think>";
export const THINK_TAGS = [THINK_START, THINK_END];

/** A reply without its think blocks. One that never ends takes the rest of the reply with it. */
export const withoutThinking = (reply: string) => reply.replace(/<think>[\s\S]*?(?:<\/think>|$)/g, "");

/** The think block of a reply that began inside one. */
export function thoughtOf(reply: string): { text: string; ended: boolean } {
  const end = reply.indexOf(THINK_END);
  return { text: (end < 0 ? reply : reply.slice(0, end)).replace(/^\s*<think>/, "").trim(), ended: end >= 0 };
}

/** What a reply says once it has thought. The think block's opening tag may have been in the prompt. */
export const spokenPart = (reply: string) =>
  withoutThinking(reply)
    .split(THINK_END)
    .findLast((part) => part.trim() !== "") ?? "";
