/** A line break, or the end of a sentence. A full stop that only ends a step's number or a title is neither. */
const STEP_END =
  /[ \t]*\n\s*|(?<=[.!?])(?<!^[ \t*#-]{0,8}(?:step )?\d{1,3}\.|\b(?:mr|mrs|ms|dr|st|vs|e\.g|i\.e)\.) +(?=\S)/gim;

/** The steps of some reasoning, each with the space that follows it, so that they join to the whole. */
export function stepsOf(reasoning: string): string[] {
  const ends = [...reasoning.matchAll(STEP_END)].map((match) => match.index + match[0].length);
  return [0, ...ends].map((start, index) => reasoning.slice(start, ends[index])).filter((step) => step !== "");
}
