const POWERS = Object.entries({ ten: 1, hundred: 2, thousand: 3, million: 6, billion: 9, trillion: 12 });
const POWER = `(?:${POWERS.map(([word]) => word).join("|")})`;

export const PLACE_NAME = new RegExp(
  String.raw`\b(?:ones|one's|units?|${POWER}(?:'?s|ths?)?(?:[- ](?:of )?${POWER}(?:'?s|ths?)?){0,2})\b`,
);

/** The first decimal place that a text names, counted from 0 at the right. */
export function namedPlace(text: string): number | undefined {
  const name = text.match(PLACE_NAME)?.[0];
  if (name === undefined) return undefined;
  return POWERS.reduce((place, [word, power]) => place + (name.includes(word) ? power : 0), 0);
}

export const tenToThe = (place: number) => 10n ** BigInt(place);
