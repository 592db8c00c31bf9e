import { aroundEndMark } from "../../base/thinking.js";
import { type Prompt, promptText } from "../engine.js";
import { controlPattern } from "../local/control-pattern.js";
import { addsTurnSpace, hasTurnSpace, SPACE_PROBES, withoutTurnSpace } from "../turn-space.js";

export interface TokenFacts {
  controlTokens: Map<string, number>;
  /** Set if the vocabulary asks for one. */
  bos?: number;
}

/** With `control`, a control token's spelling becomes that token. */
export type TokenizeText = (text: string, control: boolean) => number[];

/** Gives a whole prompt's tokens. A BOS is added if the vocabulary asks for one and the template gave none. */
export function promptTokenizer({ controlTokens, bos }: TokenFacts, tokenize: TokenizeText) {
  const control = new RegExp(`(${controlPattern(controlTokens.keys())})`);

  /** Splits only at the template's own control tokens, so each run of text between them is still tokenised whole. */
  function aroundText({ before, message, after, prefill }: Prompt): number[] {
    const opening = before.split(control);
    const closing = after.split(control);
    const pieces = [...opening.slice(0, -1), `${opening.at(-1)}${message}${closing[0]}`, ...closing.slice(1)];
    const [reasoning, mark, rest] = aroundEndMark(prefill);
    const [markText = "", ...markPieces] = mark.split(control);
    pieces[pieces.length - 1] += reasoning + markText;
    pieces.push(...markPieces);
    pieces[pieces.length - 1] += rest;
    return pieces.flatMap((piece, index) =>
      index % 2 === 1 ? [controlTokens.get(piece) as number] : tokenize(piece, false),
    );
  }

  const addsSpace = controlTokens.has("[/INST]") && addsTurnSpace(SPACE_PROBES.map((text) => tokenize(text, true)));
  return (asked: Prompt): number[] => {
    const prompt = addsSpace && hasTurnSpace(asked) ? withoutTurnSpace(asked) : asked;
    const spellsControlToken = control.test(prompt.message) || control.test(prompt.prefill);
    const tokens = spellsControlToken ? aroundText(prompt) : tokenize(promptText(prompt), true);
    return bos !== undefined && tokens[0] !== bos ? [bos, ...tokens] : tokens;
  };
}
