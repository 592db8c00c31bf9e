import { DocotError, OutOfMemory } from "../../base/errors.js";
import { ProcessFailure } from "./process/failure.js";

export const USE_LESS_MEMORY = "Lower --workers, --sequences or --context, or use a smaller quantisation.";

/** Turns a process's failure to load a model into the user's error. Other errors stay as they are. */
export function startFailure(error: unknown, problem: string, remedy: string): unknown {
  if (!(error instanceof ProcessFailure)) return error;
  const message = `${problem}: ${error.message}.`;
  return error.outOfMemory ? new OutOfMemory(message, USE_LESS_MEMORY) : new DocotError(message, remedy);
}
