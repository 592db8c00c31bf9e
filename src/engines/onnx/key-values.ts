/** One of a model's key or value tensors: for each row and head, `width` bytes a position. */
export interface Shape {
  heads: number;
  width: number;
}

export interface Place {
  row: number;
  position: number;
}

const START: Place = { row: 0, position: 0 };

/** The attention cache of some sequences, as bytes, so that it serves any number type. */
export class KeyValues {
  readonly shapes: readonly Shape[];
  readonly rows: number;
  readonly positions: number;
  readonly tensors: readonly Uint8Array[];

  constructor(shapes: readonly Shape[], rows: number, positions: number, tensors?: Uint8Array[]) {
    this.shapes = shapes;
    this.rows = rows;
    this.positions = positions;
    this.tensors = tensors ?? shapes.map(({ heads, width }) => new Uint8Array(rows * heads * positions * width));
  }

  /** Single-row caches, end to end. */
  static join(parts: readonly KeyValues[]): KeyValues | undefined {
    const [first] = parts;
    if (!first) return undefined;
    const positions = parts.reduce((sum, part) => sum + part.positions, 0);
    const whole = new KeyValues(first.shapes, 1, positions);
    let position = 0;
    for (const part of parts) {
      part.copy(START, part.positions, whole, { row: 0, position });
      position += part.positions;
    }
    return whole;
  }

  /** A copy of part of the first row. */
  slice(position: number, count: number): KeyValues {
    const part = new KeyValues(this.shapes, 1, count);
    this.copy({ row: 0, position }, count, part, START);
    return part;
  }

  copy(from: Place, count: number, target: KeyValues, to: Place): void {
    for (const [index, { heads, width }] of this.shapes.entries()) {
      const source = this.tensors[index] as Uint8Array;
      for (let head = 0; head < heads; head++) {
        const start = ((from.row * heads + head) * this.positions + from.position) * width;
        const offset = ((to.row * heads + head) * target.positions + to.position) * width;
        (target.tensors[index] as Uint8Array).set(source.subarray(start, start + count * width), offset);
      }
    }
  }
}

/** One forward pass. `tokens`, `positions` and `mask` have one entry a row. */
export interface Pass {
  tokens: number[][];
  positions: number[][];
  /** 1 or 0 for each position of `past`, and then for each new token. */
  mask: number[][];
  past: KeyValues | undefined;
}

/** The model. It gives each row's logits for its last token, and the past with the new tokens added. */
export type Forward = (pass: Pass) => Promise<{ logits: Float32Array[]; present: KeyValues }>;
