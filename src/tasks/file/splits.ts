const SPLIT_WORDS: Record<string, RegExp> = {
  test: /^(test|testing|eval|evaluation)$/,
  validation: /^(validation|valid|val)$/,
  dev: /^dev$/,
  train: /^(train|training)$/,
};
/** In the order in which they are taken where none is named. */
export const SPLITS = Object.keys(SPLIT_WORDS);

const METADATA = /(^|\/)(dataset_infos?|dataset_dict|state|config|metadata|package(-lock)?|manifest)\.json$/;

/** `path` is within a folder or repository, with forward slashes. Excel's lock files start with "~$". */
export const isDataFile = (path: string) =>
  /\.(jsonl?|ndjson|csv|tsv|parquet|xlsx)(\.gz)?$/i.test(path) &&
  !/(^|\/)(\.|~\$|__)/.test(path) &&
  !METADATA.test(path);

/** The split that a path names, as "test/algebra.csv" and "test-00000-of-00001.parquet" do. */
export function splitOf(path: string): string | undefined {
  const words = path.toLowerCase().split(/[^a-z]+/);
  return words.flatMap((word) => SPLITS.filter((split) => SPLIT_WORDS[split]?.test(word)))[0];
}
