// The languages of MGSM: Bengali, Chinese, French, German, Japanese, Russian, Spanish, Swahili, Telugu and Thai.
const ANSWER_WORDS = String.raw`\b(?:(?:End)?antwort|respuesta(?: final| correcta)?|(?:bonne )?réponse(?: finale| correcte)?|jibu(?: sahihi| la mwisho)?)\b|ответ(?!\p{L})|答案|答え|正解|(?<!\p{L})答(?=[:：])|উত্তর(?:টি)?|సమాధానం|คำตอบ|คําตอบ`;
const LINKS = String.raw`(?:ist|lautet|es|est|ni)\b|[:：]|[—–](?= )|-(?= )|应该?是|是|为|為|选|は、?|হলো?|হচ্ছে|คือ|เป็น|(?<=సమాధానం )`;

/** "Die Antwort ist", "答案是", "Ответ —". */
export const FOREIGN_CUE = new RegExp(String.raw`(?:${ANSWER_WORDS})\**\s?(?:${LINKS})[:：]?`, "giu");

const QUESTION_HEADING = /^(?:frage|pregunta|swali|задача|вопрос|问题|問題|প্রশ্ন|ప్రశ్న|โจทย์|คำถาม) ?:/iu;
/** The zeros of Bengali, Telugu and Thai. Each is followed by its nine digits. */
const ZEROS = [0x9e6, 0xc66, 0xe50];

const asciiDigit = (digit: string) => {
  const code = digit.charCodeAt(0);
  return String(code - (ZEROS.findLast((zero) => zero <= code) ?? code));
};

/** A sentence without markup, with its cues, headings and digits as they are in English. */
export function withEnglishCues(text: string): string {
  if (!/[^ -~]|antwort|respuesta|jibu|frage|pregunta|swali/i.test(text)) return text;
  return text
    .replace(/[০-৯౦-౯๐-๙]/g, asciiDigit)
    .replace(QUESTION_HEADING, "Question:")
    .replace(FOREIGN_CUE, (cue) => (/[:：]$/.test(cue) ? " Answer: " : " the answer is "))
    .replace(/です(?=。|$)|[。।]$/g, ".")
    .replace(/(?<=\b[A-Z])(?=[\p{sc=Han}\p{sc=Hiragana}、])/gu, ", ")
    .replace(/ {2,}/g, " ")
    .trim();
}

/** French, German, Russian and Spanish. */
const DECIMAL_COMMA_LANGUAGE = /\b(?:antwort|wie ?viele?|respuesta|cuánt[oa]s?|réponse|combien)\b|ответ|сколько/i;

/**
 * Respells "70.000" and "3,125" where the language has a decimal comma. A last zero speaks for thousands, since
 * decimals would drop it. Otherwise the reply's language decides, as a German question may get an English reply.
 */
export function withDecimalPoints(question: string, reply: string): ((text: string) => string) | undefined {
  const inReply = DECIMAL_COMMA_LANGUAGE.test(reply);
  if (!inReply && !DECIMAL_COMMA_LANGUAGE.test(question)) return undefined;
  return (text) =>
    text.replace(/(?<![\d.,])(?:[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?|\d+,\d+)(?![.,]?\d)/g, (number) => {
      const isRound = /^[1-9].*[.,]\d\d0$/.test(number);
      if (number.includes(",") && !number.includes(".")) return isRound || !inReply ? number : number.replace(",", ".");
      const isGrouped = isRound || inReply || /\..*[.,]/.test(number);
      return isGrouped ? number.replaceAll(".", "").replace(",", ".") : number;
    });
}
