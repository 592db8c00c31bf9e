/** Open models' tokenizers give about one token to a digit, a sign, a line break or a short word. */
export const roughTokens = (text: string) => text.match(/\p{L}{1,8}|#+|<<|>>|\S|\n| (?=\d)/gu)?.length ?? 0;
