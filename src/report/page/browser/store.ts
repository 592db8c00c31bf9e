import type { Chunk, PageCell, PageItem, PageTrial, Text } from "../data.js";

export const cells: PageCell[] = JSON.parse(document.getElementById("browser")?.dataset.cells ?? "[]");

export interface Row {
  cell: number;
  chunk: Chunk;
  item: PageItem;
  /** Missing if the arm has no baseline, or the item no trial there. */
  before?: PageTrial;
  after: PageTrial;
  /** In the address. */
  name: string;
  /** The part of its question that tells it from the other items. */
  gist: string;
}

export const textOf = ({ lines }: Chunk, text: Text) => text.map((place) => lines[place]).join("\n");

async function unpack(packed: string): Promise<Chunk> {
  const binary = atob(packed);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// A shorter shared start, such as "What is", helps a reader more than it hides.
const LEAST_SHARED_START = 24;

/** Each question's rarest line, less the start that all of those share. Many items may have one context, or one frame. */
function gistsOf(questions: string[][]): string[] {
  const counts = new Map<string, number>();
  for (const lines of questions) for (const line of new Set(lines)) counts.set(line, (counts.get(line) ?? 0) + 1);
  const rarest = questions.map((lines) =>
    lines.reduce((best, line) => ((counts.get(line) ?? 0) <= (counts.get(best) ?? Infinity) ? line : best), ""),
  );
  let shared = rarest[0] ?? "";
  for (const line of rarest) while (!line.startsWith(shared)) shared = shared.slice(0, -1);
  const cut = shared.lastIndexOf(" ") + 1;
  return cut < LEAST_SHARED_START || new Set(rarest).size === 1 ? rarest : rarest.map((line) => `… ${line.slice(cut)}`);
}

async function readRows(cell: number): Promise<Row[]> {
  const scripts = [...document.querySelectorAll(`script[data-cell="${cell}"]`)];
  const chunks = await Promise.all(scripts.map(({ textContent }) => unpack(textContent)));
  const items = chunks.flatMap((chunk) => chunk.items.map((item) => ({ chunk, item })));
  const gists = gistsOf(items.map(({ chunk, item }) => textOf(chunk, item.question).split("\n").filter(Boolean)));
  return items.flatMap(({ chunk, item }, index) =>
    item.trials.map((after) => ({
      ...{ cell, chunk, item, after },
      before: item.trials[after.baseline ?? -1],
      name: `${cells[cell]?.key}/${after.arm}/${item.name}`,
      gist: gists[index] ?? "",
    })),
  );
}

const unpacked = new Map<number, Promise<Row[]>>();

/** A cell's trials, unpacked when first asked for. */
export function rowsOf(cell: number): Promise<Row[]> {
  const rows = unpacked.get(cell) ?? readRows(cell);
  unpacked.set(cell, rows);
  return rows;
}
