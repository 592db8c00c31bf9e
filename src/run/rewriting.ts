import type { RunOptions } from "../base/events.js";
import { readRewrite, rewriteRequest } from "../design/rewriter.js";
import { chatFrame } from "../engines/chat-frame.js";
import type { Engine } from "../engines/engine.js";
import type { Rewrites } from "../store/rewrites.js";
import { keepBusy } from "./with-engine.js";

export { openRewrites, type Rewrites } from "../store/rewrites.js";

/** A sentence that the model answers with nothing usable stays as it was. One that it fails on is not stored. */
export async function rewrite(
  engine: Engine,
  name: string,
  sentences: Set<string>,
  rewrites: Rewrites,
  { onEvent }: RunOptions,
) {
  const frame = chatFrame(engine.info, name, { thinking: "off" });
  const progress = { type: "progress", label: `${name} negates`, unit: "trials", total: sentences.size } as const;
  let [done, unchanged] = [0, 0];
  await keepBusy(engine, sentences, async (sentence) => {
    const completion = await engine.complete(...rewriteRequest(frame, sentence));
    if (completion.status !== "failed") {
      const negation = (completion.status === "complete" && readRewrite(completion.reply)) || sentence;
      if (negation === sentence) unchanged++;
      rewrites.append({ sentence, negation });
    }
    onEvent?.({ ...progress, done: ++done });
  });
  if (unchanged > 0)
    onEvent?.({ type: "notice", message: `${name} left ${unchanged} of ${done} sentences as they were.` });
}
