import type { CellReport } from "../analysis/cell-report.js";
import { CAUSES } from "../analysis/effects/size.js";
import { roughSize } from "../analysis/figures.js";
import { strictRule } from "../analysis/options.js";
import { messageOf } from "../base/errors.js";
import type { RunOptions } from "../base/events.js";
import { endOf } from "../base/lock-holder.js";
import { conditionName } from "../design/trial.js";
import { GrowingPage } from "../report/page/growing-page.js";
import type { RunFolder } from "../run/run-folder.js";
import type { FullSpec } from "../run/spec/spec.js";
import { type Watched, watchExperiment } from "../run/watch.js";

function sizesLine(cell: CellReport, margin: number): string {
  const sizes = CAUSES.flatMap((cause) => {
    const size = cell.sizes[cause];
    return size ? `the ${cause} ${roughSize(size, margin)}` : [];
  });
  return `${conditionName(cell)}: ${sizes.length > 0 ? `dependence on ${sizes.join(", ")}` : "no dependence was measured"}.`;
}

/** After each checkpoint, it rewrites the page and gives a line of results. `pid` is the training's. */
export async function watchWithPage(spec: FullSpec, options: RunOptions, pid?: number): Promise<Watched> {
  const notify = (message: string) => options.onEvent?.({ type: "notice", message });
  let page: GrowingPage | undefined;
  async function onResults(folder: RunFolder): Promise<void> {
    const isNews = page !== undefined;
    try {
      page ??= new GrowingPage(folder);
      const changed = await page.write(options.signal);
      if (isNews) for (const cell of changed) notify(sizesLine(cell, strictRule({}, folder.manifest.spec).margin));
    } catch (error) {
      options.signal?.throwIfAborted();
      notify(`The trials are kept, but the page was not written. ${messageOf(error)}`);
    }
  }
  try {
    return await watchExperiment(spec, options, { onResults, trainingHasEnded: pid ? endOf(pid) : undefined });
  } finally {
    page?.close();
  }
}
