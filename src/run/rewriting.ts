import { DocotError } from "../base/errors.js";
import type { RunOptions } from "../base/events.js";
import { readRewrite, rewriteRequest, sentenceToRestate } from "../design/rewriter.js";
import { chatFrame } from "../engines/chat-frame.js";
import { openRewrites, type Rewrites, rewrittenText } from "../store/rewrites.js";
import type { Opener } from "./models.js";
import { ANOTHER_FOLDER } from "./open-manifest.js";
import type { RunFolder } from "./run-folder.js";
import { keepBusy, type ModelSlot } from "./with-engine.js";

/** The model that negates and restates sentences. What it writes is kept in the run folder. */
export class Rewriter {
  /** Jobs that failed. They are not stored, so the next run tries them again. */
  readonly failed = new Set<string>();
  readonly #rewrites: Rewrites;

  constructor(
    readonly name: string,
    readonly open: Opener,
    readonly folder: RunFolder,
  ) {
    this.#rewrites = openRewrites(folder.path);
  }

  textOf = (job: string) => rewrittenText(this.#rewrites.find(job));

  /** Refuses other weights than those that wrote the folder's sentences. */
  async check(slot: ModelSlot): Promise<void> {
    const recorded = this.folder.manifest.rewriterSha256;
    if (recorded === undefined) return;
    const weights = this.open.weightsSha256 ?? (await slot.use(this.open, async ({ info }) => info.weightsSha256));
    if (weights !== recorded)
      throw new DocotError(`${this.folder.path} holds the sentences of a rewriter with other weights.`, ANOTHER_FOLDER);
  }

  /** Where the model gives nothing usable, a negation is the sentence as it was, and a paraphrase empty. */
  rewrite(slot: ModelSlot, jobs: Set<string>, { onEvent }: RunOptions): Promise<void> {
    const { name, folder } = this;
    return slot.use(this.open, async (engine) => {
      folder.manifest.rewriterSha256 = engine.info.weightsSha256;
      folder.saveManifest();
      const frame = chatFrame(engine.info, name, { thinking: "off" });
      const progress = { type: "progress", label: `${name} rewrites`, unit: "trials", total: jobs.size } as const;
      let [done, unchanged] = [0, 0];
      await keepBusy(engine, jobs, async (job) => {
        const completion = await engine.complete(...rewriteRequest(frame, job));
        if (completion.status === "failed") this.failed.add(job);
        else {
          const written = completion.status === "complete" ? readRewrite(completion.reply) : "";
          const sentence = sentenceToRestate(job);
          if (sentence === undefined ? !written || written === job : written === sentence) unchanged++;
          this.#rewrites.append(
            sentence === undefined ? { sentence: job, negation: written || job } : { sentence, paraphrase: written },
          );
        }
        onEvent?.({ ...progress, done: ++done });
      });
      if (unchanged > 0)
        onEvent?.({ type: "notice", message: `${name} left ${unchanged} of ${done} sentences as they were.` });
    });
  }

  close(): void {
    this.#rewrites.close();
  }
}
