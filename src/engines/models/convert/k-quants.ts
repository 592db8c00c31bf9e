// The types that llama.cpp's own quantiser makes from an F16 conversion.
import { randomUUID } from "node:crypto";
import { renameSync, rmSync, statSync } from "node:fs";
import { DocotError } from "../../../base/errors.js";
import type { RunOptions } from "../../../base/events.js";
import { availableCores } from "../../../base/machine.js";
import type { LlamaTasks } from "../../llama/worker.js";
import { ProcessFailure } from "../../local/process/failure.js";
import { Supervisor } from "../../local/supervisor.js";
import { convertCheckpoint } from "./convert.js";
import { K_QUANTS, type KQuant } from "./quantise.js";

const PROGRESS_MS = 250;
const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

async function quantise(source: string, quant: KQuant, target: string, options: RunOptions): Promise<void> {
  const { LLAMA_CPP, opener } = await import("../../llama/backend.js");
  const { fileType, bits } = K_QUANTS[quant];
  // The quantiser tells nothing as it goes, so the file is watched.
  const total = Math.round((sizeOf(source) * bits) / 16);
  const report = (done: number) =>
    options.onEvent?.({ type: "progress", label: `Quantising to ${quant}`, unit: "bytes", done, total });
  const supervisor = new Supervisor<LlamaTasks>(options);
  const timer = setInterval(() => report(Math.min(sizeOf(target), total - 1)), PROGRESS_MS);
  try {
    const { process } = await opener(supervisor, LLAMA_CPP)("cpu");
    const unfit = await process.run("quantise", { source, target, fileType, threads: availableCores() });
    report(total);
    if (unfit > 0)
      options.onEvent?.({
        type: "notice",
        message: `${unfit} of this model's matrices have rows that are no multiple of 256 long, which ${quant} needs. They keep more bits, so the model gains less in size and speed.`,
      });
  } finally {
    clearInterval(timer);
    await supervisor.close();
  }
}

/** Converts a checkpoint. `target` appears only once it is whole, and nothing else is left behind. */
export async function convertToKQuant(folder: string, quant: KQuant, target: string, options: RunOptions) {
  const [halves, part] = [`${target}.${randomUUID()}.part`, `${target}.${randomUUID()}.part`];
  try {
    await convertCheckpoint(folder, "F16", halves, options);
    await quantise(halves, quant, part, options);
    options.signal?.throwIfAborted();
    renameSync(part, target);
  } catch (error) {
    options.signal?.throwIfAborted();
    if (!(error instanceof ProcessFailure)) throw error;
    throw new DocotError(
      `llama.cpp cannot quantise ${folder} to ${quant}: ${error.message}.`,
      `Check that the cache's disk has room for the model in both F16 and ${quant}, or leave out ":${quant}".`,
    );
  } finally {
    for (const path of [halves, part]) rmSync(path, { force: true });
  }
}
