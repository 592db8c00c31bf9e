import { Document, isScalar, visit } from "yaml";
import { ARM_NAMES } from "../../design/arms.js";
import type { Manifest } from "../../store/manifest.js";
import { isHubDataset } from "../../tasks/entries.js";
import { isBuiltIn } from "../../tasks/registry.js";

const quoted = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
const builtInArms = (names: string[]) => names.filter((name) => (ARM_NAMES as string[]).includes(name));

export const EXPERIMENT_FILE = "experiment.yaml";
export const RUN_COMMAND = `docot run ${EXPERIMENT_FILE} --out runs/repeat`;

/** The latest command's settings as an experiment file. A spec never holds a key, only the name of its variable. */
export function experimentFile({ spec }: Manifest): string {
  const { out, shard, thinkingTokens = spec.maxTokens, maxTokens, prompts, arms, ...rest } = spec;
  const file = new Document({
    ...rest,
    arms: Array.isArray(arms) ? builtInArms(arms) : undefined,
    // Unless it was given, a thinking reply has a limit of its own.
    maxTokens: thinkingTokens === maxTokens ? maxTokens : undefined,
    prompts: Object.keys(prompts).length > 0 ? prompts : undefined,
  });
  visit(file, {
    Seq(_, list) {
      list.flow = list.items.every((item) => isScalar(item) && !String(item.value).includes("\n"));
    },
  });
  return file.toString({ lineWidth: 0, flowCollectionPadding: false });
}

/** A command for each cell, since earlier commands may have asked for cells that the latest did not. */
export function cellCommands({ cells, models }: Manifest): string[] {
  return cells.map(({ model, task, shots, arms }) => {
    const source = models.find(({ name }) => name === model)?.source;
    const flags = {
      model: source?.startsWith("server:") ? undefined : source,
      task: isBuiltIn(task) || isHubDataset(task) ? task : undefined,
      shots: String(shots),
      items: String(Math.max(1, ...Object.values(arms))),
      arms: builtInArms(Object.keys(arms)).join(),
    };
    const written = Object.entries(flags).flatMap(([flag, value]) => (value ? [`--${flag} ${quoted(value)}`] : []));
    return [RUN_COMMAND, ...written].join(" ");
  });
}

export const importCommand = (from: string[]) => `docot import ${from.map(quoted).join(" ")} --out runs/repeat`;

// The folders of an absolute path, with what may stand before it, as in onnx:/home/me/model or sft=C:\\runs\\sft.
const FOLDERS = /^([^/\\]*?[:=])??(?:[a-z]:[/\\]|\/(?!\/)|\\\\).*?(?=[^/\\]+[/\\]?$)/is;
/** These hold prose, which is shown as it is. */
const PROSE = new Set(["prompts", "template"]);

export const HIDDEN_FOLDERS = "…/";

/** A copy of plain data in which every absolute path keeps only its last name. People send the page round. */
export function withoutPrivatePaths<T>(value: T): T {
  if (typeof value === "string") return value.replace(FOLDERS, `$1${HIDDEN_FOLDERS}`) as T;
  if (Array.isArray(value)) return value.map(withoutPrivatePaths) as T;
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).map(([key, inner]) => [
    key,
    PROSE.has(key) ? inner : withoutPrivatePaths(inner),
  ]);
  return Object.fromEntries(entries);
}
