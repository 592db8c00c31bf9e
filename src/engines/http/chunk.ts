import { z } from "zod";

const text = z.string().nullish();
const count = z.number().nullish();

const part = z.object({
  type: z.enum(["text", "output_text", "thinking", "reasoning", "refusal"]),
  text,
  // Mistral's API nests a list of text parts here.
  thinking: z.union([text, z.array(z.object({ text: z.string() }))]).optional(),
  refusal: text,
});

const message = z.object({
  content: z.union([text, z.array(part)]).optional(),
  reasoning: text,
  reasoning_content: text,
  refusal: text,
});

/** One event of a stream, from either API. A reply that is not streamed has this shape too, with `message`. */
export const chunkShape = z.object({
  model: text,
  system_fingerprint: text.catch(undefined),
  choices: z
    .array(z.object({ text, delta: message.nullish(), message: message.nullish(), finish_reason: text }))
    .nullish(),
  usage: z
    .object({
      prompt_tokens: count,
      completion_tokens: count,
      prompt_tokens_details: z.object({ cached_tokens: count }).nullish(),
    })
    .nullish(),
  timings: z
    .object({ cache_n: count, prompt_n: count, prompt_ms: count, predicted_n: count, predicted_ms: count })
    .nullish(),
});
export type Chunk = z.infer<typeof chunkShape>;

export interface Piece {
  kind: "thinking" | "text" | "refusal";
  text: string;
}

function pieceOf({ type, text, thinking, refusal }: z.infer<typeof part>): Piece {
  const thought = Array.isArray(thinking) ? thinking.map(({ text }) => text).join("") : thinking;
  const kind = type === "reasoning" ? "thinking" : type === "output_text" ? "text" : type;
  return { kind, text: thought || refusal || text || "" };
}

/** The text that a chunk adds, in order. No piece is empty. */
export function piecesOf({ choices }: Chunk): Piece[] {
  const [choice] = choices ?? [];
  const { content, reasoning, reasoning_content, refusal } = choice?.delta ?? choice?.message ?? {};
  const said = choice?.text || content || "";
  const pieces: Piece[] = [
    { kind: "thinking", text: reasoning || reasoning_content || "" },
    ...(typeof said === "string" ? [{ kind: "text" as const, text: said }] : said.map(pieceOf)),
    { kind: "refusal", text: refusal ?? "" },
  ];
  return pieces.filter(({ text }) => text !== "");
}
