/** These change the value, or make it no plain number: "5 million" is not 5, and nor is "5 May". */
const NOT_UNITS = [
  /^(hundred|thousand|[a-z]+illion|milliard|dozen|lakh|crore)(th)?(s|en|e)?$/,
  /^(bn|mn|mio|mil|mrd|tsd)$|[π万亿千百]/,
  /^(half|halves|(third|quarter|(four|fif|six|seven|eigh|nin|ten)th)s?)$/,
  /^(pi|sqrt|theta|alpha|beta|gamma|lambda|factorial|or|and|not|below|[ap]\.?m\.?|bce?)$/,
  /^((jan|febr?)(uary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|(sept?|oct|nov|dec)(e?mber|ober)?)$/,
];

/** Up to three Latin letters are more often variables or a scale, as in "3 xy" and "5k", unless they are listed here. */
const SHORT_UNITS = new Set(
  [
    "g m s h l L V W A J N °C °F",
    "mm cm dm km nm ft in yd mi sq cu cc mg kg lb lbs oz ton ml mL gal cup qt",
    "ms sec min hr hrs day wk yr yrs mph kph rpm deg rad mol cal kJ kW kWh Hz kHz MHz Pa kPa atm ohm KB MB GB TB",
    "USD EUR GBP CHF JPY CNY INR CAD AUD yen pcs per old men man boy kid egg pen car bus cat dog cow hen box bag toy way",
  ].flatMap((line) => line.split(" ")),
);

/** Whether these words leave the number before them as it is. */
export function keepsValue(words: string): boolean {
  const parts = words.trim().toLowerCase().split(/[ /]+/);
  return !/^(squared|cubed)$/.test(parts[0] ?? "") && !parts.some((word) => NOT_UNITS.some((not) => not.test(word)));
}

/** A unit of measure, or a noun that is counted: "km/h", "square feet", "eggs". */
export function isUnit(words: string): boolean {
  const [first = ""] = words.trim().split(/[ /²³^]/);
  if (!keepsValue(words)) return false;
  if (SHORT_UNITS.has(first) || /^[°%\p{Sc}]$/u.test(first)) return true;
  return /^[a-z]+$/i.test(first) ? first.length > 3 && /[aeiou]/i.test(first) : !/\p{sc=Greek}/u.test(first);
}
