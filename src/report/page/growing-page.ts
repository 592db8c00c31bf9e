import { randomInt } from "node:crypto";
import { appendFileSync, closeSync, openSync, readSync, rmSync } from "node:fs";
import type { CellReport } from "../../analysis/cell-report.js";
import { lineupsWithin } from "../../analysis/compare/compare.js";
import { inReadingOrder } from "../../analysis/compare/order.js";
import type { Condition } from "../../analysis/observations.js";
import { type OpenFolder, PerCondition } from "../../analysis/per-condition.js";
import { reportOf } from "../../analysis/report.js";
import type { AnalysedRun } from "./analysed-run.js";
import { MOST_UNFOLDED } from "./condition-section.js";
import { halfPagePath, type PartKind, pageParts, partOf, replacePage } from "./page.js";

type Span = { position: number; length: number };

/** Texts that wait on disk, since a long training's would fill the memory. The file has no name, and so outlasts no crash. */
class Spool {
  readonly #file: number;
  #end = 0;

  constructor(path: string) {
    this.#file = openSync(path, "a+");
    rmSync(path);
  }

  add(text: string): Span {
    const span = { position: this.#end, length: Buffer.byteLength(text) };
    appendFileSync(this.#file, text);
    this.#end += span.length;
    return span;
  }

  read({ position, length }: Span): string {
    const bytes = Buffer.allocUnsafe(length);
    readSync(this.#file, bytes, 0, length, position);
    return bytes.toString();
  }

  close(): void {
    closeSync(this.#file);
  }
}

/** The page of a folder that is being watched. Each condition is analysed and drawn once, however often the page is written. */
export class GrowingPage {
  readonly #folder: OpenFolder;
  readonly #analysed: PerCondition<[Condition, CellReport]>;
  readonly #drawn = new WeakMap<Condition, Record<string, Span[]>>();
  /** Stands for a condition's place in the page, which moves when an older checkpoint is tested later. */
  readonly #place = randomInt(10 ** 13, 10 ** 14);
  readonly #spool: Spool;
  #shown?: Set<CellReport>;

  constructor(folder: OpenFolder) {
    this.#folder = folder;
    this.#spool = new Spool(halfPagePath(folder.path));
    this.#analysed = new PerCondition(folder, (one) => [one, reportOf(this.#runOf([one]), {}).cells[0] as CellReport]);
  }

  #runOf(conditions: Condition[]) {
    const { path, manifest, log } = this.#folder;
    return { folder: path, manifest, log, conditions };
  }

  /** Writes it if anything has changed, and gives the cells that have. It tests no differences, which would cost more with each. */
  async write(signal?: AbortSignal): Promise<CellReport[]> {
    const analysed = new Map(await this.#analysed.all(signal));
    const run = inReadingOrder(this.#runOf([...analysed.keys()]));
    const reports = run.conditions.map((condition) => analysed.get(condition) as CellReport);
    const changed = reports.filter((cell) => !this.#shown?.has(cell));
    if (this.#shown && changed.length === 0) return [];
    const report = { ...reportOf(this.#runOf([]), {}), cells: reports };
    const whole = { ...run, report, lineups: lineupsWithin(run, report), rule: report, reports, reread: false };
    // With so few, a condition's section changes with their number.
    const parts = pageParts(whole, reports.length > MOST_UNFOLDED ? this.#keptPart.bind(this) : partOf);
    await replacePage(run.folder, parts);
    this.#shown = new Set(reports);
    return changed;
  }

  *#keptPart(kind: PartKind, run: AnalysedRun, index: number): Generator<string> {
    const condition = run.conditions[index] as Condition;
    const drawn = this.#drawn.get(condition) ?? {};
    this.#drawn.set(condition, drawn);
    drawn[kind] ??= Array.from(partOf(kind, run, index, this.#place), (text) => this.#spool.add(text));
    for (const span of drawn[kind]) yield this.#spool.read(span).replaceAll(String(this.#place), String(index));
  }

  close(): void {
    this.#spool.close();
  }
}
