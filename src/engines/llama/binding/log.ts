import koffi from "koffi";
import type { Library } from "./library.js";

const ERROR_LEVEL = 4;
const CALLBACK = koffi.pointer(koffi.proto("void", ["int", "const char *", "void *"]));

export interface Log {
  text: string;
  /** The first error names the cause; those after it only say that something failed. */
  firstError?: string;
}

/**
 * Keeps what llama.cpp logs during `work` from reaching stderr. The logger belongs to the whole process, so no other
 * thread may use llama.cpp meanwhile.
 */
export function withLog<T>(library: Library, work: (log: Log) => T): T {
  const log: Log = { text: "" };
  const callback = koffi.register((level: number, text: string) => {
    log.text += text;
    if (level === ERROR_LEVEL) log.firstError ??= text.trim();
  }, CALLBACK);
  const [logger, loggerData] = [new BigUint64Array(1), new BigUint64Array(1)];
  library.llama_log_get(logger, loggerData);
  library.llama_log_set(callback, null);
  try {
    return work(log);
  } finally {
    library.llama_log_set(logger[0] || null, loggerData[0] || null);
    koffi.unregister(callback);
  }
}
