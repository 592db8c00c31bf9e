/** How long a start two token lists, or two texts, have in common. */
export function commonPrefix<T>(a: ArrayLike<T>, b: ArrayLike<T>): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}
