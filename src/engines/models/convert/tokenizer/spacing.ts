import { chatFrame } from "../../../chat-frame.js";
import { cannotConvert } from "../refusal.js";
import type { TokenizerFiles } from "./files.js";
import { stepsOf } from "./schemas.js";

/** Which stretches of text between added tokens get a space in front: "always", the "first", or "never". */
function prependScheme({ folder, tokenizer }: TokenizerFiles): string {
  // Gemma's splits at spaces only after all have been replaced.
  const replacesSpaces = stepsOf(tokenizer.normalizer).some(
    ({ type, pattern }) => type === "Replace" && pattern?.String === " ",
  );
  const [step, ...more] = stepsOf(tokenizer.pre_tokenizer).filter(
    ({ pattern }) => !replacesSpaces || pattern?.String !== " ",
  );
  if (!step) return stepsOf(tokenizer.normalizer).some(({ type }) => type === "Prepend") ? "always" : "never";
  // The tokenizer check cannot see splitting at spaces: its library ignores that setting.
  if (step.type !== "Metaspace" || step.split !== false || more.length > 0)
    throw cannotConvert(folder, `docot does not know how this tokenizer splits text (${JSON.stringify(step)})`);
  return step.prepend_scheme ?? "always";
}

/** What the checkpoint's own template puts around a message. */
export function ownFrame({ folder, chatTemplate, settings }: TokenizerFiles) {
  const { bos_token, eos_token } = settings;
  const template = chatTemplate ? { source: chatTemplate, bos: bos_token ?? "<s>", eos: eos_token ?? "</s>" } : null;
  return chatFrame({ template }, folder);
}

/**
 * llama.cpp puts a space before every stretch of text or before none. For a tokenizer that wants one only at the start,
 * the first is right in plain text, which is one stretch. With a chat template the second is, and the template gives
 * the opening space if there is one.
 */
export function spacing(files: TokenizerFiles): { addsSpace: boolean; chatTemplate: string | undefined } {
  const { chatTemplate, tokenizer } = files;
  const scheme = prependScheme(files);
  if (scheme !== "first" || !chatTemplate) return { addsSpace: scheme !== "never", chatTemplate };
  const { before } = ownFrame(files);
  const needsNoSpace = [" ", ...tokenizer.added_tokens.map(({ content }) => content)].some((start) =>
    before.startsWith(start),
  );
  return { addsSpace: false, chatTemplate: needsNoSpace ? chatTemplate : `{{ ' ' }}${chatTemplate}` };
}
