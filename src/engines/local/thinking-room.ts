import type { ChatTemplate, EngineOptions } from "../engine.js";

/** The tokens to add to the default context of a model that may think. */
export function thinkingRoom(
  template: Pick<ChatTemplate, "source"> | null,
  { thinking, thinkingTokens = 0 }: EngineOptions,
): number {
  const mayThink = thinking === "on" || (thinking !== "off" && template?.source.includes("think>"));
  return mayThink ? thinkingTokens : 0;
}
