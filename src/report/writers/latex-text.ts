import { oneLine } from "../../base/terminal-safe.js";

const pairs = (characters: string, commands: string) =>
  [...characters].map((character, index) => [character, commands.split(" ")[index] ?? ""] as const);

const GREEK = pairs(
  "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ→×±",
  "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega rightarrow times pm",
);

/** Only what Computer Modern has, since a small TeX installation has no other font. Its typewriter has all of ASCII. */
const SPELLINGS = new Map<string, string>([
  ...[..."#%&_"].map((sign) => [sign, `\\${sign}`] as const),
  ...[...'\\{}$^~"<>|'].map((sign) => [sign, `\\texttt{\\char${sign.charCodeAt(0)}}`] as const),
  ...pairs("ßæÆœŒøØłŁı…–—", "ss ae AE oe OE o O l L i dots textendash textemdash").map(
    ([letter, name]) => [letter, `{\\${name}}`] as const,
  ),
  ...GREEK.map(([letter, name]) => [letter, `\\ensuremath{\\${name}}`] as const),
  ...pairs("`‘’“”", "{`} {`} {'} {``} {''}"),
]);

const ACCENTS = new Map(
  pairs("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "` ' ^ ~ = u . \" r H v c"),
);

function spelt(character: string, next: string | undefined): string {
  const known = SPELLINGS.get(character);
  if (known) return known;
  // Two of these in a row would be set as one dash or quotation mark.
  if (/[ -~]/.test(character)) return character === next && "-'".includes(character) ? `${character}{}` : character;
  const [, letter, mark = ""] = character.normalize("NFD").match(/^([a-z])(.)$/i) ?? [];
  if (ACCENTS.has(mark)) return `\\${ACCENTS.get(mark)}{${letter === "i" ? "\\i" : letter}}`;
  return `{\\scriptsize[U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}]}`;
}

/** A word may break after this many characters, so that a long name stays on the page. */
const UNBROKEN = 8;

function word(text: string, longestWhole: number): string {
  const characters = [...text];
  const spellings = characters.map((character, index) => spelt(character, characters[index + 1]));
  const breaksAfter = (spelling: string, index: number) =>
    spelling.includes("U+") || (characters.length > longestWhole && index % UNBROKEN === UNBROKEN - 1);
  return spellings.map((spelling, index) => spelling + (breaksAfter(spelling, index) ? "\\allowbreak{}" : "")).join("");
}

/** Any text as ASCII that pdflatex prints and does not obey. A character that it has no glyph for shows as its code point. */
export const latexText = (text: string, longestWholeWord = 30) =>
  oneLine(text.normalize("NFC"))
    .replace(/ +/g, " ")
    .replace(/[^ ]+/g, (one) => word(one, longestWholeWord))
    // TeX refuses a very long line.
    .replace(/(.{200,}?)( |(?<=\\allowbreak\{\}))(?=.)/g, (_, line, space) => `${line}${space ? "" : "%"}\n`);
