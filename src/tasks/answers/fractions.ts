function gcd(first: bigint, second: bigint): bigint {
  let [a, b] = [first, second];
  while (b !== 0n) [a, b] = [b, a % b];
  return a;
}

const size = (value: bigint) => (value < 0n ? -value : value);

/** One spelling for each value: a decimal where that is exact, as 0.75 is, and otherwise lowest terms, as in 1/3. */
export function normaliseFraction(numerator: bigint, denominator: bigint): string {
  const sign = numerator * denominator < 0n ? "-" : "";
  const divisor = gcd(size(numerator), size(denominator));
  const [top, bottom] = [size(numerator) / divisor, size(denominator) / divisor];
  // A denominator made of twos and fives divides a power of ten that has no more zeros than it has bits.
  const places = bottom.toString(2).length;
  const scale = 10n ** BigInt(places);
  if (scale % bottom !== 0n) return `${sign}${top}/${bottom}`;
  const decimals = String(((top % bottom) * scale) / bottom)
    .padStart(places, "0")
    .replace(/(?<!0)0+$/, "");
  return `${sign}${top / bottom}${decimals && `.${decimals}`}`;
}
