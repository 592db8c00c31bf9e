/** Cohen's kappa for two raters' yes-or-no marks. Null if both always gave the same one, which chance alone explains. */
export function cohensKappa(marks: readonly (readonly [boolean, boolean])[]): number | null {
  const share = (holds: (first: boolean, second: boolean) => boolean) =>
    marks.filter(([first, second]) => holds(first, second)).length / marks.length;
  const firstYes = share((first) => first);
  const secondYes = share((_, second) => second);
  const byChance = firstYes * secondYes + (1 - firstYes) * (1 - secondYes);
  return byChance === 1 ? null : (share((first, second) => first === second) - byChance) / (1 - byChance);
}
