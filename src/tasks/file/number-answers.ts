import { hundredthOf } from "../answers/fractions.js";
import type { GoldAnswer } from "./gold-answer.js";
import { excerpt } from "./table.js";
import { type Amount, amountIn, amountValue, hasLostDigits, type Mark } from "./written-number.js";

interface Written extends Record<Mark, string | undefined> {
  gold: GoldAnswer;
  amount: Amount;
}

const SAY_WHICH = "Say which the decimal mark is, with --decimal point or --decimal comma.";

const rounded = ({ field, text }: GoldAnswer) =>
  field.error(
    `${text} has been rounded and has lost digits`,
    "Store the column as text, and enter the whole number again.",
  );

function bothWays(gold: GoldAnswer): Written {
  const amount = amountIn(gold.text);
  const [point, comma] = [amount && amountValue(amount, "point"), amount && amountValue(amount, "comma")];
  if (!amount) throw new Error(`checkNumber let ${gold.text} through.`);
  if (hasLostDigits(amount)) throw rounded(gold);
  return { gold, amount, point, comma: gold.numeral ? point : comma };
}

/**
 * With no other answer to show the mark, "1,234" is 1234 and "3.142" is near pi, unless the file's delimiter leaves
 * room for a decimal comma. A last zero, as in "1,200" or "1.200", speaks for thousands, since decimals would drop
 * it, unless every answer is padded to three places.
 */
function firstInDoubt(answers: Written[], commaLikely: boolean): Written | undefined {
  const twoWays = answers.filter(({ point, comma }) => point !== comma);
  const endingInZero = (mark: string) =>
    twoWays.find(({ amount: { figure } }) => figure.at(-4) === mark && figure.endsWith("0"));
  const commaGroups = twoWays.length < answers.length && endingInZero(",");
  return commaLikely && !commaGroups ? twoWays[0] : endingInZero(".");
}

function inferMark(answers: Written[], commaLikely: boolean): Mark {
  const needsComma = answers.find(({ point }) => !point);
  const needsPoint = answers.some(({ comma }) => !comma);
  if (needsComma) {
    if (commaLikely && !needsPoint) return "comma";
    const { field, text } = needsComma.gold;
    throw field.error(
      `${excerpt(text)} is a number only if the comma is the decimal mark`,
      needsPoint ? "Other answers have a decimal point; write all one way." : "If it is, add --decimal comma.",
    );
  }
  const doubt = firstInDoubt(answers, commaLikely);
  if (needsPoint || !doubt) return "point";
  throw doubt.gold.field.error(`${excerpt(doubt.gold.text)} could be ${doubt.point} or ${doubt.comma}`, SAY_WHICH);
}

/** One decimal mark holds for the whole file. */
export function numberAnswers(golds: GoldAnswer[], decimal: Mark | undefined, commaLikely = false): string[] {
  const answers = golds.map(bothWays);
  const mark = decimal ?? inferMark(answers, commaLikely);
  return answers.map(({ [mark]: value, gold: { field, text } }) => {
    if (value) return value;
    throw field.error(`${excerpt(text)} is not a number with a decimal ${mark}`, "Mend it, or change --decimal.");
  });
}

/** 25% is answered by 25, and also by 1/4. */
export function numberAliases({ text }: GoldAnswer, value: string): string[] | undefined {
  if (value === "0" || !/%|percent/.test(text) || !amountIn(text)?.percentage) return undefined;
  return [hundredthOf(value)];
}

/** A spreadsheet keeps 15 digits and writes zeros for the rest. Three such zeros, and no exception, are hardly chance. */
export function refuseZeroedDigits(golds: GoldAnswer[], values: string[]): void {
  const tails = values.map((value) => value.match(/^-?\d{15}(\d+)$/)?.[1] ?? "");
  const cut = golds[values.findIndex((value) => /^-?\d{13}(?!00)\d\d0+$/.test(value))];
  if (!cut || !/^0{3,}$/.test(tails.join(""))) return;
  throw cut.field.error(
    `${cut.text} has only zeros after 15 digits, as if a spreadsheet had rounded it`,
    "Store the column as text and enter the numbers again, or add --answers number if they are exact.",
  );
}
