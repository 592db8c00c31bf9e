import { Tokenizer } from "@huggingface/tokenizers";
import { messageOf } from "../../errors.js";
import { cannotConvert } from "./refusal.js";
import type { TokenizerFiles } from "./tokenizer-files.js";

const SAMPLES = [
  "The quick brown fox jumps over the lazy dog.",
  "####\n# Question:\nWhat is the sum of 791763 and 819982?\n# Reasoning:\n1. Ones: 3 + 2 = 5.\nAnswer:",
  "7 42 365 1024 98765 1234567890 3.14159 1,250,000.50 -17 +8 1e-9 50% $3 2/3 x2 4th",
  "I'm sure they've said it's Bob's; DON'T think she'LL go, 'tis 'odd'.",
  " leading,  double,   triple and trailing spaces ",
  "tab\tline\nblank\n\n\nwindows\r\n \n  indented\n\t\tend\n",
  "for (let i = 0; i < n; i++) { total += a[i] ** 2; } // snake_case camelCase",
  String.raw`\boxed{12} $\frac{a}{b}$ **bold** <<blank>> ... ?!?! ---- ==== "quoted"`,
  "Größe, déjà vu, naïve, cafe\u0301, ﬁne, señor, Łódź",
  "Привет, мир. Γειά σου. مرحبا بالعالم. नमस्ते दुनिया.",
  "数学の問題です。答案是42。안녕하세요",
  "3 × 4 ÷ 2 − 1 ≈ ½ ² → ∞ “curly” — dash\u00a0nbsp 🙂 👍🏽",
];

/** This library's Digits step knows only 0-9. The one that models are trained with takes any numeral, such as "½". */
function withAllNumerals(_key: string, step: { type?: string; individual_digits?: boolean } | null) {
  if (step?.type !== "Digits") return step;
  const pattern = { Regex: step.individual_digits ? "\\p{N}" : "\\p{N}+" };
  return { type: "Split", pattern, behavior: "Isolated", invert: false };
}

/** The checkpoint's own tokenizer, giving the ids that the model was trained on, BOS included. */
export function ownTokenizer({ folder, tokenizer, settings }: TokenizerFiles): (text: string) => number[] {
  try {
    const pre_tokenizer = JSON.parse(JSON.stringify(tokenizer.pre_tokenizer ?? null, withAllNumerals));
    const own = new Tokenizer({ ...tokenizer, pre_tokenizer }, settings);
    return (text) => own.encode(text).ids;
  } catch (error) {
    throw cannotConvert(folder, `its tokenizer.json cannot be used (${messageOf(error)})`);
  }
}

/** Refuses a GGUF that would feed the model other tokens than the checkpoint's tokenizer does, or not let it stop. */
export async function checkTokenizer(
  gguf: string,
  files: TokenizerFiles,
  encode: (text: string) => number[],
  endIds: number[],
): Promise<void> {
  const added = files.tokenizer.added_tokens.map(({ content }) => `a ${content} b${content}\nc`);
  const { withVocabulary } = await import("../../engines/llama/vocabulary.js");
  await withVocabulary(gguf, (vocabulary) => {
    for (const sample of [...SAMPLES, ...added]) {
      const ours = vocabulary.tokenize({ before: sample, message: "", after: "", prefill: "" });
      if (ours.join() !== encode(sample).join()) {
        throw cannotConvert(
          files.folder,
          `the GGUF and tokenizer.json give different tokens for ${JSON.stringify(sample)}`,
        );
      }
    }
    const ignored = endIds.find((id) => !vocabulary.isEnd(id));
    if (ignored !== undefined)
      throw cannotConvert(files.folder, `llama.cpp would not stop at its end token ${ignored}`);
  });
}
