import type { RunOptions } from "../base/events.js";
import { readRewrite, rewriteRequest, sentenceToRestate } from "../design/rewriter.js";
import { chatFrame } from "../engines/chat-frame.js";
import type { Engine } from "../engines/engine.js";
import type { Rewrites } from "../store/rewrites.js";
import { keepBusy } from "./with-engine.js";

export { openRewrites, type Rewrites, rewrittenText } from "../store/rewrites.js";

/** Where the model gives nothing usable, a negation is the sentence as it was, and a paraphrase empty. A failure is not stored. */
export async function rewrite(
  engine: Engine,
  name: string,
  jobs: Set<string>,
  rewrites: Rewrites,
  { onEvent }: RunOptions,
) {
  const frame = chatFrame(engine.info, name, { thinking: "off" });
  const progress = { type: "progress", label: `${name} rewrites`, unit: "trials", total: jobs.size } as const;
  let [done, unchanged] = [0, 0];
  await keepBusy(engine, jobs, async (job) => {
    const completion = await engine.complete(...rewriteRequest(frame, job));
    if (completion.status !== "failed") {
      const written = completion.status === "complete" ? readRewrite(completion.reply) : "";
      const sentence = sentenceToRestate(job);
      if (sentence === undefined ? !written || written === job : written === sentence) unchanged++;
      rewrites.append(
        sentence === undefined ? { sentence: job, negation: written || job } : { sentence, paraphrase: written },
      );
    }
    onEvent?.({ ...progress, done: ++done });
  });
  if (unchanged > 0)
    onEvent?.({ type: "notice", message: `${name} left ${unchanged} of ${done} sentences as they were.` });
}
