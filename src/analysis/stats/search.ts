/** The smallest whole number from `least` to `most` that is enough, given that every larger one is too. */
export function smallestEnough(least: number, most: number, isEnough: (value: number) => boolean): number | null {
  if (least > most || !isEnough(most)) return null;
  let [low, high] = [least, most];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (isEnough(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
