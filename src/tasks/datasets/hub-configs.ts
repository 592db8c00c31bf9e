// Which of a hub repository's files belong to which config and split.
import { parseDocument } from "yaml";
import { z } from "zod";
import { isDataFile, splitOf } from "../file/splits.js";

export interface Config {
  name: string;
  isDefault: boolean;
  /** Each split's files, in order. */
  splits: Map<string, string[]>;
}

export const DEFAULT_CONFIG = "default";

const name = z.coerce.string();
const patterns = z.union([z.string().transform((one) => [one]), z.array(z.string())]);
const cardSchema = z.object({
  configs: z.array(
    z.object({
      config_name: name,
      default: z.boolean().optional(),
      data_dir: z.string().optional(),
      data_files: z
        .union([
          patterns.transform((path) => [{ split: "train", path }]),
          z.array(z.object({ split: name, path: patterns })),
        ])
        .optional(),
    }),
  ),
});

const WILDCARDS: Record<string, string> = {
  "**/": "(?:.*/)?",
  "**": ".*",
  "*": "[^/]*",
  "?": "[^/]",
  "[": "[",
  "]": "]",
};
function matching(paths: string[], glob: string): string[] {
  const source = glob.replace(/^\.?\//, "").replace(/\*\*\/?|[^\w/-]/g, (sign) => WILDCARDS[sign] ?? `\\${sign}`);
  const pattern = new RegExp(`^${source}$`);
  return paths.filter((path) => pattern.test(path));
}

function grouped(paths: string[], keyOf: (path: string) => string): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const path of paths) groups.set(keyOf(path), [...(groups.get(keyOf(path)) ?? []), path]);
  return groups;
}

/** Files that name no split are the hub's "train", unless others name theirs. */
function splitsByName(paths: string[]): Map<string, string[]> {
  const named = paths.filter(splitOf);
  return grouped(named.length > 0 ? named : paths, (path) => splitOf(path) ?? "train");
}

/** With no card to say so, a top folder is a config. */
function configsByName(paths: string[]): Config[] {
  const configOf = (path: string) => {
    const [, folder = "data"] = path.match(/^([^/]+)\//) ?? [];
    return folder === "data" || splitOf(folder) ? DEFAULT_CONFIG : folder;
  };
  return [...grouped(paths, configOf)].map(([name, own]) => ({
    name,
    isDefault: name === DEFAULT_CONFIG,
    splits: splitsByName(own),
  }));
}

/** As the head of the data set's card lists them, or else as the files' names show. */
export function configsOf(card: string, listing: string[]): Config[] {
  const paths = listing.filter(isDataFile).sort();
  const head = card.match(/^\ufeff?---\r?\n(.*?)\r?\n---/s)?.[1] ?? "";
  const listed = cardSchema.safeParse(parseDocument(head, { logLevel: "silent" }).toJS()).data?.configs ?? [];
  const configs = listed.map(({ config_name: name, default: isDefault, data_dir: folder, data_files: files }) => {
    const within = (glob: string) => matching(paths, folder ? `${folder.replace(/\/$/, "")}/${glob}` : glob);
    const splits = files?.map(({ split, path }): [string, string[]] => [split, [...new Set(path.flatMap(within))]]);
    return {
      name,
      isDefault: isDefault ?? name === DEFAULT_CONFIG,
      splits: splits ? new Map(splits.filter(([, own]) => own.length > 0)) : splitsByName(within("**")),
    };
  });
  const usable = configs.filter(({ splits }) => splits.size > 0);
  return usable.length > 0 ? usable : configsByName(paths);
}
