import { readFileSync } from "node:fs";
import { DocotError } from "../../base/errors.js";
import type { RunOptions } from "../../base/events.js";
import { hubFiles } from "../../base/hub/snapshot.js";
import { didYouMean } from "../../base/nearest.js";
import { SPLITS, splitOf } from "../file/splits.js";
import { type Config, configsOf, DEFAULT_CONFIG } from "./hub-configs.js";

/** The hub's own way to say that a repository is a data set and no model. */
export const NAMES_A_DATASET = /^hf:(?:\/\/)?datasets\/(?=[^/]+\/)/;
const REFERENCE = /^([\w.-]+\/[\w.-]+)(?:@([^:]+))?(?::([^:]+))?(?::([^:]+))?$/;
const CARD = "README.md";
const NAMES_LISTED = 60;

function unclear(problem: string, names: string[], wanted: string | undefined, form: string): DocotError {
  const listed = names.slice(0, NAMES_LISTED).join(", ") + (names.length > NAMES_LISTED ? ", …" : "");
  return new DocotError(problem, `${wanted ? didYouMean(wanted, names) : ""}Write ${form}, with one of: ${listed}.`);
}

function chooseConfig(configs: Config[], wanted: string | undefined, base: string): Config {
  const config = configs.find(({ name, isDefault }) => (wanted ? name === wanted : isDefault || configs.length === 1));
  if (config) return config;
  const problem = wanted ? `${base} has no config "${wanted}".` : `${base} has several configs.`;
  throw unclear(
    problem,
    configs.map(({ name }) => name),
    wanted,
    `${base}:<config>`,
  );
}

function chooseSplit({ splits }: Config, wanted: string | undefined, base: string): string {
  const names = [...splits.keys()];
  const usual = wanted ? names.find((name) => name === wanted) : SPLITS.find((name) => splits.has(name));
  const split = usual ?? (wanted === undefined && names.length === 1 ? names[0] : undefined);
  if (split) return split;
  const problem = wanted ? `${base} has no split "${wanted}".` : `${base} has no split called test.`;
  throw unclear(problem, names, wanted, `${base}:<split>`);
}

/** Fetches the files of `hf:owner/dataset[@revision][:config][:split]`, and names it in full. */
export async function hubDataset(source: string, options: RunOptions): Promise<{ name: string; paths: string[] }> {
  const [, repository, revision, first, second] =
    source.replace(NAMES_A_DATASET, "hf:").slice(3).match(REFERENCE) ?? [];
  if (!repository)
    throw new DocotError(`"${source}" names no data set.`, "Write hf:<owner>/<dataset>[:<config>][:<split>].");
  const base = `hf:${repository}${revision ? `@${revision}` : ""}`;
  const fetch = (choose: (paths: string[]) => string[]) =>
    hubFiles(
      { type: "dataset", name: repository },
      revision ?? "main",
      (all) => choose(all.map(({ path }) => path)),
      options,
    );

  let listing: string[] = [];
  const { commit, paths: cards } = await fetch((paths) => {
    listing = paths;
    return paths.filter((path) => path === CARD);
  });
  const configs = configsOf(cards[0] ? readFileSync(cards[0], "utf8") : "", listing);
  if (configs.length === 0)
    throw new DocotError(
      `${base} holds no JSONL, JSON, CSV, TSV or Parquet file.`,
      "docot runs no loading script: export the data set with `datasets`, and give the file.",
    );

  const isConfig = second !== undefined || configs.some(({ name }) => name === first);
  const isSplit =
    first && !isConfig && (splitOf(first) || configs.length === 1 || configs.some(({ splits }) => splits.has(first)));
  const config = chooseConfig(configs, isSplit ? undefined : first, base);
  const withConfig = config.name === DEFAULT_CONFIG ? base : `${base}:${config.name}`;
  const split = chooseSplit(config, isSplit ? first : second, withConfig);
  const { paths } = await fetch(() => config.splits.get(split) ?? []);
  const name = `${withConfig}:${split}`;
  options.onEvent?.({ type: "notice", message: `Reading ${name} at commit ${commit}.` });
  return { name, paths };
}
