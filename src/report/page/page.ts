import { createHash, randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { CellReport } from "../../analysis/cell-report.js";
import type { Condition } from "../../analysis/observations.js";
import type { ReportOptions } from "../../analysis/options.js";
import { DocotError, messageOf } from "../../base/errors.js";
import { DOCOT_VERSION, packageFile } from "../../base/installation.js";
import { conditionKey } from "../../design/trial.js";
import { PAGE_FILE } from "../../store/manifest-file.js";
import { readSearches } from "../../store/rollouts.js";
import { subjectOf } from "../documents/overview.js";
import { Markup, markup } from "../plots/markup.js";
import { type AnalysedRun, type Results, resultsOf, withAnalysedRun } from "./analysed-run.js";
import { comparisonsSection } from "./comparisons.js";
import { conditionHtml } from "./condition-section.js";
import { itemsLink } from "./data.js";
import { decidingParts } from "./deciding-section.js";
import { itemsDialog, packedItems } from "./items.js";
import { overviewSection } from "./overview.js";
import { runSection } from "./run-section.js";

const asset = (name: string) => readFileSync(packageFile(`dist/report/page/${name}`), "utf8");

function allItemsLink({ reports }: AnalysedRun) {
  const contrasts = reports.flatMap((cell) => Object.values(cell.contrasts));
  const view = contrasts.some((contrast) => contrast?.changed) ? "changed" : "all";
  return contrasts.length > 0 && markup`<a href="${itemsLink(reports.length > 1 ? "" : 0, "", view)}">Items</a>`;
}

export type PartKind = "section" | "items";

/** What the page has of one condition alone. Its links call the condition by `place`. */
export function* partOf(kind: PartKind, run: AnalysedRun, index: number, place = index): Generator<string> {
  const [condition, cell] = [run.conditions[index] as Condition, run.reports[index] as CellReport];
  if (kind === "section") return yield conditionHtml(cell, place, run).text;
  yield* packedItems(run, condition, place);
}

/** The page in pieces, none of which grows with the number of trials. */
export function* pageParts(run: AnalysedRun, part = partOf): Generator<string> {
  const { reports } = run;
  const script = asset("browser.js");
  const hash = createHash("sha256").update(script).digest("base64");
  const policy = `default-src 'none'; script-src 'sha256-${hash}'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'`;
  const comparisons = comparisonsSection(run);
  const shown = new Set(reports.map(conditionKey));
  const chains = readSearches(run.folder).filter((chain) => shown.has(conditionKey(chain)));
  yield markup`<!doctype html>
    <html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>docot: ${run.report.title ?? subjectOf(run.report)}</title><link rel="icon" href="data:,">
    <style>${new Markup(asset("style.css") + asset("items.css") + asset("steps.css"))}</style></head>
    <body><nav aria-label="Sections"><a href="#top">Overview</a> ${comparisons && markup`<a href="#comparisons">Comparisons</a>`}
    ${reports.length > 0 && markup`<a href="#cell-0">Evidence</a>`} ${chains.length > 0 && markup`<a href="#steps">Steps</a>`} ${allItemsLink(run)} <a href="#run">The run</a></nav>
    <main>${overviewSection(run)}${comparisons}`.text;
  for (const index of reports.keys()) yield* part("section", run, index);
  yield* decidingParts(run, chains);
  yield markup`${runSection(run)}
    <footer>Made by docot ${DOCOT_VERSION}, with the method of Bao et al. (2024), arXiv 2402.16048.
    <noscript>Listing the items needs JavaScript.</noscript></footer></main>${itemsDialog(run)}`.text;
  for (const index of reports.keys()) yield* part("items", run, index);
  yield `<script>${script}</script></body></html>\n`;
}

export const halfPagePath = (folder: string) => join(folder, `${PAGE_FILE}.${randomUUID()}.part`);

/** Writes a run folder's page by renaming, so that a reader or a crash never meets half of it. Gives its path. */
export async function replacePage(folder: string, parts: Iterable<string>): Promise<string> {
  const [path, temporary] = [join(folder, PAGE_FILE), halfPagePath(folder)];
  try {
    await writeFile(temporary, parts);
    await rename(temporary, path);
    return path;
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error)) throw error;
    throw new DocotError(
      `Cannot write ${path}: ${messageOf(error)}.`,
      "The trials are safe, and `docot report --format html` prints the page.",
    );
  } finally {
    await rm(temporary, { force: true });
  }
}

export const writePage = (folder: string, options: ReportOptions = {}): Promise<Results & { path: string }> =>
  withAnalysedRun(folder, options, async (run) => ({
    path: await replacePage(folder, pageParts(run)),
    ...resultsOf(run),
  }));
