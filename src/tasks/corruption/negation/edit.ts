/** Puts `text` in place of the words `from` to `to`, both included. */
export interface Edit {
  from: number;
  to: number;
  text: string;
}

const AFTER_NEGATION = new Map(Object.entries({ any: "some", anything: "something", anyone: "someone", nor: "or" }));

export const swap = (at: number, text: string): Edit => ({ from: at, to: at, text });

/** Mends the words that needed the negation just removed: "any", "nor", a last "either". Undefined if it cannot. */
export function withoutNegation(texts: string[], edit: Edit): Edit[] | undefined {
  const rest = texts.slice(edit.to + 1);
  const stop = rest.findIndex((word) => /^(?:[,;:]|but|because|since|as|so|and|if|whether|that)$/.test(word));
  const scope = stop < 0 ? rest : rest.slice(0, stop);
  const contrast = /^(?:, )?(?:but (?:rather|instead|also|a|an|on|about|to|by)|nor|only|just|let alone)\b/;
  if (stop >= 0 && contrast.test(rest.slice(stop).join(" "))) return undefined;
  if (/\b(?:at all|yet|anymore|ever|even)\b|^(?:only|just)\b/.test(scope.join(" "))) return undefined;
  const mends = scope.flatMap((word, at) => {
    const positive = word === "either" && at === scope.length - 1 ? "too" : AFTER_NEGATION.get(word);
    return positive ? swap(edit.to + 1 + at, positive) : [];
  });
  return [edit, ...mends];
}
