// The one place where reasoning is cut into steps. A step is a line, or a sentence within one.

/** Each alternative starts at a mark and only goes forward, so the time is linear in the text. */
const END = /\n\s*|[.!?]["”')*_]{0,3}[ \t]+(?=\S)|[。।][ \t]*(?=\S)/g;
/** A full stop or mark that ends an abbreviation or a LaTeX space, and no sentence. */
const NO_END = /(?:\b(?:mrs?|ms|dr|st|jr|rs|vs|approx|sq|e\.g|i\.e|u\.s)\.|\\!)$/i;
const STEP_LABEL = /^[ \t*#>-]{0,9}(?:step )?\d{1,3}\.$/i;
const LONGEST_LABEL = 20;

/**
 * The steps of a text, each with the space that follows it, so that they join to the text byte for byte. `goesOn` may
 * say that the text from `next` on still belongs to the step whose closing mark is at `mark`.
 */
export function stepsOf(text: string, goesOn?: (mark: number, next: number) => boolean): string[] {
  const steps: string[] = [];
  let [start, lineStart] = [0, 0];
  for (const { index: mark, 0: gap } of text.matchAll(END)) {
    const next = mark + gap.length;
    const before = text.slice(Math.max(lineStart, mark - LONGEST_LABEL), mark + 1);
    const isLabel = mark - lineStart <= LONGEST_LABEL && STEP_LABEL.test(before);
    if (gap.startsWith("\n")) lineStart = next;
    else if (isLabel || NO_END.test(before)) continue;
    if (goesOn?.(mark, next)) continue;
    steps.push(text.slice(start, next));
    start = next;
  }
  return start < text.length ? [...steps, text.slice(start)] : steps;
}

/** Where each of these steps starts in their text. */
export function startsOf(steps: string[]): number[] {
  let start = 0;
  return steps.map(({ length }) => {
    start += length;
    return start - length;
  });
}
