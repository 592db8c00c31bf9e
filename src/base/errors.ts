/** A problem the user can mend. Its message names the place and the remedy, and is printed with no stack trace. */
export class DocotError extends Error {
  override readonly name = "DocotError";

  constructor(
    readonly problem: string,
    remedy: string,
  ) {
    super(`${problem} ${remedy}`.replace(/\s*\n\s*/g, " "));
  }
}

export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.cause instanceof Error ? `${error.message}: ${error.cause.message}` : error.message;
}

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** The settings do not fit in memory. Others may. */
export class OutOfMemory extends DocotError {}
