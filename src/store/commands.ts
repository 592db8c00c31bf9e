// The commands that filled a folder, kept so that its page can say how to repeat them.
import type { Command, Manifest } from "./manifest.js";

/** These say where the results go or suit one machine, or docot has worked them out. A repeat does without them. */
// biome-ignore format: a list of names
const NOT_REPEATED = [
  "out", "shard", "tensorboard", "offline", "workers", "threads", "sequences", "modelCount", "thinkingTokens",
];

/** A spec as an experiment file would have it. It never holds a key, only the name of its variable. */
export function repeatedSettings(spec: Record<string, unknown> & Pick<Manifest["spec"], "maxTokens" | "prompts">) {
  const { maxTokens, thinkingTokens = maxTokens, prompts } = spec;
  const written = {
    ...spec,
    // Unless it was given, a thinking reply has a limit of its own.
    maxTokens: thinkingTokens === maxTokens ? maxTokens : undefined,
    prompts: Object.keys(prompts).length > 0 ? prompts : undefined,
  };
  const kept = Object.entries(written).filter(([key, value]) => value !== undefined && !NOT_REPEATED.includes(key));
  return Object.fromEntries(kept);
}

/** An older folder knows only its latest command, and not where that was run. */
export const commandsOf = ({ commands, spec }: Manifest): Command[] =>
  commands ?? [{ settings: repeatedSettings(spec) }];

export const distinctCommands = (commands: Command[]): Command[] => [
  ...new Map(commands.map((command) => [JSON.stringify(command.settings), command])).values(),
];
