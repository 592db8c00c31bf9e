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

/** Of a normalised number. */
export function hundredthOf(value: string): string {
  const [top = "", bottom = "1"] = value.split("/");
  const [whole = "", decimals = ""] = top.split(".");
  return normaliseFraction(BigInt(whole + decimals), BigInt(bottom) * 10n ** BigInt(decimals.length + 2));
}

/**
 * The fraction that a decimal was rounded or cut from, if any: 2/3 for 0.6666666667. Its denominator must be so small
 * that under one in a hundred decimals of this length would come as near to such a fraction by chance.
 */
export function fractionsRoundedTo(decimal: string): string[] {
  const [, sign, whole, places] = decimal.match(/^(-?)(\d{1,20})\.(\d{4,20})$/) ?? [];
  if (!places) return [];
  const [digits, scale] = [BigInt(whole + places), 10n ** BigInt(places.length)];
  // A double holds no more than 15 digits for certain.
  const slack = 10n ** BigInt(Math.max(String(digits).length - 15, 0));
  for (let bottom = 3n; bottom <= 1000n && bottom * bottom * 200n * slack <= scale; bottom++) {
    const top = (2n * digits * bottom + scale) / (2n * scale);
    if (size(top * scale - digits * bottom) >= bottom * slack) continue;
    const fraction = normaliseFraction(sign ? -top : top, bottom);
    return fraction.includes("/") ? [fraction] : [];
  }
  return [];
}
