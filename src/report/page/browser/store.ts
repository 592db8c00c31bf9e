import type { Chunk, PageItem, PageTrial, Text, View } from "../data.js";

export interface Row {
  cell: number;
  chunk: Chunk;
  item: PageItem;
  before: PageTrial;
  after: PageTrial;
  views: View[];
}

export const textOf = ({ lines }: Chunk, text: Text) => text.map((place) => lines[place]).join("\n");

async function unpack(packed: string): Promise<Chunk> {
  const binary = atob(packed);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

async function readRows(cell: number): Promise<Row[]> {
  const scripts = [...document.querySelectorAll(`script[data-cell="${cell}"]`)];
  const chunks = await Promise.all(scripts.map(({ textContent }) => unpack(textContent)));
  return chunks.flatMap((chunk) =>
    chunk.items.flatMap((item) =>
      item.pairs.map(({ before, after, views }) => {
        return {
          cell,
          chunk,
          item,
          views,
          before: item.trials[before] as PageTrial,
          after: item.trials[after] as PageTrial,
        };
      }),
    ),
  );
}

const unpacked = new Map<number, Promise<Row[]>>();

/** A cell's pairs, unpacked when first asked for. */
export function rowsOf(cell: number): Promise<Row[]> {
  const rows = unpacked.get(cell) ?? readRows(cell);
  unpacked.set(cell, rows);
  return rows;
}

/** Looks at each distinct line once, however many prompts hold it. A search has no line break, so none is missed. */
export function matcher(query: string): (row: Row) => boolean {
  if (query === "") return () => true;
  const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
  const hits = new Map<Chunk, boolean[]>();
  return ({ chunk, item, before, after }) => {
    const lines = hits.get(chunk) ?? chunk.lines.map((line) => pattern.test(line));
    hits.set(chunk, lines);
    const texts = [item.question, before.reply, after.reply, before.prompt, after.prompt];
    const words = [`item ${item.id}`, before.answer, after.answer, before.reason, after.reason];
    return (
      words.some((word) => word && pattern.test(word)) || texts.some((text) => text?.some((place) => lines[place]))
    );
  };
}
