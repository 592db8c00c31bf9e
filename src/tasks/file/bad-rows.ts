import { DocotError } from "../../base/errors.js";

const ROWS_EXPLAINED = 10;

/**
 * Decides the fate of rows that cannot be read. A doubt about the whole file, such as where its indexes start, must not
 * pass through here: leaving out the rows that show it would hide it.
 */
export class BadRows {
  readonly #problems: string[] = [];

  constructor(private readonly skip = false) {}

  readonly add = (error: DocotError): void => {
    if (!this.skip) throw new DocotError(error.message, "To leave out and count such rows, add --skip-bad-rows.");
    this.#problems.push(error.problem);
  };

  /** The lines of rows that could not even be split into cells, and so are missing from the table. */
  readonly lostLines: number[] = [];

  readonly lose = (error: DocotError, line: number): void => {
    this.add(error);
    this.lostLines.push(line);
  };

  takeOver(other: BadRows): void {
    for (const problem of other.#problems) this.#problems.push(problem);
  }

  /** What `read` gives for each row that it does not refuse. */
  keep<T, U>(rows: T[], read: (row: T, index: number) => U): U[] {
    const kept: U[] = [];
    let first: DocotError | undefined;
    for (const [index, row] of rows.entries()) {
      try {
        kept.push(read(row, index));
      } catch (error) {
        if (!(error instanceof DocotError)) throw error;
        first ??= error;
        this.add(error);
      }
    }
    if (first && kept.length === 0) throw new DocotError(first.message, "No row is left without the bad ones.");
    return kept;
  }

  /** Notices that count the rows left out, explain the first, and name the rest. */
  notices(path: string, kept: number): string[] {
    if (this.#problems.length === 0) return [];
    const problems = this.#problems.toSorted(new Intl.Collator("en", { numeric: true }).compare);
    const places = problems.slice(ROWS_EXPLAINED).map((problem) => problem.replace(/((?:line|row) \d+)[,:].*/s, "$1"));
    return [
      `${path}: left out ${problems.length} of ${problems.length + kept} rows, which cannot be read:`,
      ...problems.slice(0, ROWS_EXPLAINED).map((problem) => `  ${problem}`),
      ...(places.length > 0 ? [`  Also ${places.map((place) => place.replace(`${path}, `, "")).join(", ")}.`] : []),
    ];
  }
}
