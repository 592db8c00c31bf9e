/** The most that docot takes in. docs/experiments.md states them. */
export const LIMITS = {
  experimentFileBytes: 10e6,
  titleCharacters: 200,
  noteCharacters: 1000,
  /** Once unpacked. Text of much more cannot be one string. */
  dataFileBytes: 530e6,
  itemCharacters: 5e6,
  /** Of a run folder's logs, and of trials to import. */
  lineBytes: 250e6,
  nesting: 100,
  /** Of one YAML mapping. The parser compares each with all before it. */
  keys: 200,
  /** How many times a YAML anchor's value is repeated, through other anchors too. */
  aliases: 1000,
};

export const megabytes = (bytes: number) => `${bytes / 1e6} MB`;
