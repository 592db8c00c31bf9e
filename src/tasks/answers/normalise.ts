import { normaliseFraction } from "./fractions.js";
import { normaliseNumber } from "./numbers.js";

/** A bare answer, such as "1,200.0" or "b", spelt as the reader spells it. Any other text stays as it is. */
export function normaliseAnswer(written: string): string {
  const text = written.trim();
  if (/^[a-z]$/i.test(text)) return text.toUpperCase();
  if (/^[-−]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?$/.test(text)) return normaliseNumber(text);
  const [, top, bottom] = text.match(/^(-?\d+)\/([1-9]\d*)$/) ?? [];
  return top && bottom ? normaliseFraction(BigInt(top), BigInt(bottom)) : text;
}
