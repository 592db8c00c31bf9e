import type { Tokens } from "../../local/messages.js";

/** One token at one position: a cell of the KV cache, or the promise of one. */
export interface Cell {
  readonly token: number;
  /** Missing if no other sequence may start from it. */
  readonly parent?: Cell;
  readonly children: Cell[];
  /** The sequences that it is part of. */
  holders: number;
  evaluated: boolean;
}

/** The tokens of all sequences, with each shared prefix held once. A sequence is a path from the root. */
export class PrefixTree {
  readonly #root: Cell = { token: -1, children: [], holders: 0, evaluated: true };
  size = 0;
  evaluatedSize = 0;

  /** The last cell of the longest path that spells a start of `tokens`, of at most `most` of them. */
  match(tokens: Tokens, most: number): { last: Cell; length: number } {
    // A token whose logits were needed is evaluated even if the tree has it, so two paths can spell the same.
    let ends = [this.#root];
    let length = 0;
    for (; length < most; length++) {
      const next: Cell[] = [];
      for (const { children } of ends)
        for (const child of children) if (child.token === tokens[length]) next.push(child);
      if (next.length === 0) break;
      ends = next;
    }
    return { last: ends.find(({ evaluated }) => evaluated) ?? (ends[0] as Cell), length };
  }

  /** A path of its own for a sequence that starts with these cells. */
  share(cells: Cell[]): Cell[] {
    for (const cell of cells) cell.holders++;
    return cells;
  }

  extend(path: Cell[], token: number, shareable: boolean): void {
    const parent = shareable ? (path.at(-1) ?? this.#root) : undefined;
    const cell: Cell = { token, parent, children: [], holders: 1, evaluated: false };
    parent?.children.push(cell);
    path.push(cell);
    this.size++;
  }

  markEvaluated(cells: Cell[]): void {
    for (const cell of cells) cell.evaluated = true;
    this.evaluatedSize += cells.length;
  }

  truncate(path: Cell[], length: number): void {
    for (const cell of path.splice(length)) {
      if (--cell.holders > 0) continue;
      cell.parent?.children.splice(cell.parent.children.indexOf(cell), 1);
      this.size--;
      if (cell.evaluated) this.evaluatedSize--;
    }
  }
}
