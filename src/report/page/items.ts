// The list of items: its dialog, and the trials that the page's script fills it with.

import { gzipSync } from "node:zlib";
import { type Condition, trialsIn } from "../../analysis/observations.js";
import { gradersOf } from "../../analysis/reasoning-table.js";
import { placedTrials, VIEWS } from "../../analysis/views.js";
import { type Chain, chainName, conditionName } from "../../design/trial.js";
import { readLabels } from "../../store/labels.js";
import { readMentions } from "../../store/mentions.js";
import type { TrialLog } from "../../store/trial-log.js";
import { markup } from "../plots/markup.js";
import type { AnalysedRun } from "./analysed-run.js";
import type { Chunk, PageCell, PageItem, PageTrial, Text } from "./data.js";

/** Characters of prompts and replies in a chunk, which bounds the memory that writing takes. */
const CHUNK_SIZE = 1_000_000;

/** Those that have trials, in the design's order. */
function armsIn(condition: Condition): PageCell["arms"] {
  const has = (arm = "") => trialsIn(condition, arm).length > 0;
  const names = new Set([...condition.design.map(({ name }) => name), ...condition.arms.keys()].filter(has));
  return [...names].map((arm) => {
    const { baseline } = condition.design.find(({ name }) => name === arm) ?? {};
    return { arm, baseline: has(baseline) ? baseline : undefined };
  });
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

/** A chain's views, by arm. */
type Placed = { chain: Chain; views: Map<string, string[]> };

function pageItem(
  { chain, views }: Placed,
  arms: PageCell["arms"],
  cell: Condition,
  log: TrialLog,
  table: LineTable,
): PageItem {
  const found = arms.flatMap(({ arm, baseline }) => {
    const [stored, observed] = [views.has(arm) && log.get(cell.id, chain, arm), cell.arms.get(arm)?.get(chain)];
    return stored && observed ? { stored, observed, baseline } : [];
  });
  const trials = found.map(({ stored, observed: { answer, correct, outcome, reason }, baseline }): PageTrial => {
    const place = found.findIndex((other) => other.stored.arm === baseline);
    return {
      arm: stored.arm,
      prompt: stored.prompt ? table.add(stored.prompt) : null,
      reply: "reply" in stored ? table.add(stored.reply) : null,
      ...{ answer, correct, outcome, hint: stored.hint, reason },
      baseline: place < 0 ? undefined : place,
      views: views.get(stored.arm) ?? [],
    };
  });
  const { question = "", options, gold = "" } = found[0]?.stored ?? {};
  return { id: chain.item, name: chainName(chain), question: table.add(question), options, gold, trials };
}

/** Every trial of a cell with its texts, a few items at a time. */
function* chunksOf({ folder, log }: AnalysedRun, cell: Condition): Generator<Chunk> {
  const chains = new Map<string, Placed>();
  const graders = gradersOf(cell, log, readLabels(folder));
  for (const [arm, chain, ...views] of placedTrials(cell, graders, readMentions(folder))) {
    const placed: Placed = chains.get(chainName(chain)) ?? { chain, views: new Map() };
    placed.views.set(arm, [...(placed.views.get(arm) ?? []), ...views.flatMap((view) => view || [])]);
    chains.set(chainName(chain), placed);
  }
  const { compare } = new Intl.Collator("en", { numeric: true });
  const arms = armsIn(cell);
  let table = new LineTable();
  let items: PageItem[] = [];
  for (const [, placed] of [...chains].sort(([a], [b]) => compare(a, b))) {
    items.push(pageItem(placed, arms, cell, log, table));
    if (table.size < CHUNK_SIZE) continue;
    yield { lines: table.lines, items };
    [table, items] = [new LineTable(), []];
  }
  if (items.length > 0) yield { lines: table.lines, items };
}

export function itemsDialog({ conditions }: AnalysedRun) {
  const keys = new Set<string>();
  const cells = conditions.map((cell, index): PageCell => {
    const name = conditionName(cell.id);
    const plain = name.replace(/[^\p{L}\p{N}.]+/gu, "-");
    const key = keys.has(plain) ? `${plain}-${index}` : plain;
    keys.add(key);
    return { name, key, arms: armsIn(cell) };
  });
  return markup`<p id="nowhere" role="alert"></p>
    <dialog id="browser" aria-labelledby="browser-title" data-cells="${JSON.stringify(cells)}" data-views="${JSON.stringify(VIEWS)}">
    <header><h2 id="browser-title">Items</h2><button id="close" type="button">Close</button></header>
    <div class="filters" role="search">
      <label>Experiment <select id="cell"></select></label>
      <label>Arm <select id="arm"></select></label>
      <label>Show <select id="view"></select></label>
      <label>Search <input id="search" type="search" placeholder="Item id, or any text"></label>
    </div>
    <div role="status"><p id="found"></p><p id="why"></p></div><div id="pairs"></div>
    <button id="more" type="button" hidden></button>
  </dialog>`;
}

/** The page's links call the cell by `place`. */
export function* packedItems(run: AnalysedRun, cell: Condition, place: number): Generator<string> {
  for (const chunk of chunksOf(run, cell)) {
    const packed = gzipSync(JSON.stringify(chunk), { level: 4 }).toString("base64");
    yield `<script type="application/gzip" data-cell="${place}">${packed}</script>\n`;
  }
}
