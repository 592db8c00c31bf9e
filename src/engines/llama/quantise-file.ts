import { openLibrary } from "./binding/library.js";
import { withLog } from "./binding/log.js";

interface Quantisation {
  source: string;
  target: string;
  /** A `llama_ftype`. */
  fileType: number;
  threads: number;
}

/** Gives the number of matrices whose shape does not allow the type, and which were given another. */
export function quantiseFile({ source, target, fileType, threads }: Quantisation): number {
  const library = openLibrary("cpu");
  return withLog(library, (log) => {
    const params = { ...library.llama_model_quantize_default_params(), ftype: fileType, nthread: threads };
    if (library.llama_model_quantize(source, target, params) !== 0) throw new Error(log.firstError ?? "it failed");
    return Number(/(\d+) of \d+ tensor\(s\) required fallback/.exec(log.text)?.[1] ?? 0);
  });
}
