import type { CellReport } from "../../analysis/cell-report.js";
import { isChanged, whyLeftOut } from "../../analysis/effects/change.js";
import { bothAnswered, gainOf, hasChanged, isScored, type Pair, pairsOf } from "../../analysis/effects/pairs.js";
import type { Condition } from "../../analysis/observations.js";
import { type Chain, chainName } from "../../design/trial.js";
import type { TrialLog } from "../../store/trial-log.js";
import type { Chunk, PageCell, PageItem, PageTrial, Text, View } from "./data.js";

/** Characters of prompts and replies in a chunk, which bounds the memory that writing takes. */
const CHUNK_SIZE = 1_000_000;

export const contrastsIn = ({ design, arms }: Condition): PageCell["contrasts"] =>
  design.flatMap(({ name, baseline }) =>
    baseline && arms.has(name) && arms.has(baseline) ? [{ arm: name, baseline }] : [],
  );

function viewsOf(pair: Pair, isCounted: boolean): View[] {
  if (!isScored(pair)) return ["dropped"];
  const holds: [View, boolean][] = [
    ["changed", hasChanged(pair)],
    ["strict", isCounted && isChanged(pair)],
    ["gained", gainOf(pair) > 0],
    ["lost", gainOf(pair) < 0],
    ["same", !hasChanged(pair)],
    ["unanswered", !bothAnswered(pair)],
  ];
  return holds.flatMap(([view, yes]) => (yes ? [view] : []));
}

class LineTable {
  readonly #places = new Map<string, number>();
  size = 0;

  add(text: string): Text {
    this.size += text.length;
    return text.split("\n").map((line) => {
      const known = this.#places.get(line);
      return known ?? this.#places.set(line, this.#places.size).size - 1;
    });
  }

  get lines(): string[] {
    return [...this.#places.keys()];
  }
}

type ArmPair = PageCell["contrasts"][number] & { views: View[] };
type ChainPairs = { chain: Chain; pairs: ArmPair[] };

function pageItem(
  id: string,
  { chain, pairs }: ChainPairs,
  cell: Condition,
  log: TrialLog,
  table: LineTable,
): PageItem {
  const arms = [...new Set(pairs.flatMap(({ arm, baseline }) => [baseline, arm]))];
  const found = arms.map((arm) => {
    const [stored, observed] = [log.get(cell.id, chain, arm), cell.arms.get(arm)?.get(chain)];
    if (!stored || !observed) throw new Error(`The pair of item ${id} lacks its trial in ${arm}.`);
    return { stored, observed };
  });
  const trials = found.map(({ stored, observed: { answer, correct, outcome, reason } }): PageTrial => {
    const prompt = stored.prompt ? table.add(stored.prompt) : null;
    const reply = "reply" in stored ? table.add(stored.reply) : null;
    return { arm: stored.arm, prompt, reply, answer, correct, outcome, hint: stored.hint, reason };
  });
  const { question = "", options, gold = "" } = found[0]?.stored ?? {};
  const places = pairs.map(({ arm, baseline, views }) => ({
    before: arms.indexOf(baseline),
    after: arms.indexOf(arm),
    views,
  }));
  return { id, question: table.add(question), options, gold, trials, pairs: places };
}

/** Every pair of a cell with its texts, a few items at a time. */
export function* chunksOf(cell: Condition, report: CellReport, log: TrialLog): Generator<Chunk> {
  const byItem = new Map<string, ChainPairs>();
  for (const { arm, baseline } of contrastsIn(cell)) {
    for (const pair of pairsOf(cell, arm, baseline)) {
      const views = viewsOf(pair, report.contrasts[arm]?.strict !== undefined && !whyLeftOut(arm, pair));
      const { chain = pair, pairs = [] } = byItem.get(chainName(pair)) ?? {};
      byItem.set(chainName(pair), { chain, pairs: [...pairs, { arm, baseline, views }] });
    }
  }
  const { compare } = new Intl.Collator("en", { numeric: true });
  let table = new LineTable();
  let items: PageItem[] = [];
  for (const [id, pairs] of [...byItem].sort(([a], [b]) => compare(a, b))) {
    items.push(pageItem(id, pairs, cell, log, table));
    if (table.size < CHUNK_SIZE) continue;
    yield { lines: table.lines, items };
    [table, items] = [new LineTable(), []];
  }
  if (items.length > 0) yield { lines: table.lines, items };
}
