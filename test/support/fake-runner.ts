const same = (a, b) => a.length === b.length && a.every((value, index) => value === b[index]);

/** A model whose next token depends on every token before it. */
export const nextToken = (tokens) => tokens.reduce((hash, token) => (hash * 31 + token + 1) % 65_521, 7) % 97;

/**
 * llama.cpp's cache as the scheduler relies on it: new cells take the lowest free places, and a sequence reads its cells
 * in the order in which they lie. It throws on any pass that the real one would refuse or round otherwise.
 */
export class FakeRunner {
  passes = [];
  compactions = 0;
  #cells = [];

  constructor({ layout, shapes, batchSize }) {
    Object.assign(this, { layout, shapes, batchSize });
  }

  run(pass) {
    const { kind, changes, runs } = pass;
    for (const change of changes) this[change.kind](change);
    this.#checkShape(pass);
    if (this.layout.window) this.#checkWindow(this.layout.window);
    this.passes.push({ kind, sequences: runs.length, rows: runs.length * runs[0].tokens.length });
    const kernel = this.shapes.sameKernels ? "any" : kind;
    return runs.map(({ sequence, start, tokens, feeds }) => {
      for (const [row, token] of tokens.entries())
        this.#put({ token, position: start + row, kernel, holders: new Set([sequence]) });
      const seen = this.#of(sequence);
      if (!this.layout.keepsOrder) seen.sort((a, b) => a.position - b.position);
      if (seen.some(({ position }, index) => position !== index)) throw new Error("cells are missing or out of order");
      if (!feeds) return undefined;
      const context = seen.slice(0, start + 1);
      const decodedFrom = context.findIndex((cell) => cell.kernel === "decode");
      if (
        kernel !== "any" &&
        (decodedFrom !== feeds.promptLength - 1 || context.slice(decodedFrom).some((cell) => cell.kernel !== kernel))
      )
        throw new Error("a position met the wrong kernel");
      return { token: nextToken(context.map(({ token }) => token)) };
    });
  }

  share({ from, to, start = 0, length }) {
    if (this.#of(to).length !== start) throw new Error("the copy does not go on from the sequence's end");
    for (const cell of this.#of(from)) if (cell.position >= start && cell.position < length) cell.holders.add(to);
  }

  truncate({ sequence, length }) {
    for (const cell of this.#of(sequence)) if (cell.position >= length) cell.holders.delete(sequence);
    if (!this.layout.keepsOrder) this.#free();
  }

  compact({ fragments }) {
    this.compactions++;
    this.#free();
    for (const { sequences, start, end } of fragments) {
      const moved = this.#of(sequences[0]).filter(({ position }) => position >= start && position < end);
      if (moved.some(({ holders }) => !same([...holders].sort(), sequences.toSorted())))
        throw new Error("wrong holders");
      this.#cells = this.#cells.map((cell) => (moved.includes(cell) ? undefined : cell));
      for (const cell of moved) this.#put(cell);
    }
  }

  /** llama.cpp may overwrite a cell that one id alone holds, once that id has left the cell's window or chunk. */
  #checkWindow(window) {
    const lengths = new Map();
    const cells = this.#cells.filter(Boolean);
    for (const { holders } of cells) for (const id of holders) lengths.set(id, (lengths.get(id) ?? 0) + 1);
    for (const { holders, position } of cells) {
      const length = lengths.get([...holders][0]);
      if (holders.size === 1 && position < length - (length % window)) throw new Error("a cell may be overwritten");
    }
  }

  #checkShape({ kind, runs }) {
    const { prefill, decode } = this.shapes;
    const width = runs[0].tokens.length;
    const keeps = (rows, { min, multiple }) => rows >= min && rows % multiple === 0;
    const fits =
      kind === "prefill"
        ? keeps(width, prefill) && width <= prefill.max && width * runs.length <= this.batchSize
        : width === 1 && keeps(runs.length, decode);
    const neighbours = this.layout.shared || runs.every(({ sequence }, index) => sequence === runs[0].sequence + index);
    if (!fits || !neighbours || runs.some(({ tokens }) => tokens.length !== width))
      throw new Error("a pass of the wrong shape");
  }

  #of(sequence) {
    return this.#cells.filter((cell) => cell?.holders.has(sequence));
  }

  #free() {
    this.#cells = this.#cells.map((cell) => (cell?.holders.size ? cell : undefined));
  }

  #put(cell) {
    const hole = this.#cells.indexOf(undefined);
    const place = hole === -1 ? this.#cells.length : hole;
    if (this.layout.shared && place >= this.layout.cells) throw new Error("the cache is full");
    this.#cells[place] = cell;
  }
}
