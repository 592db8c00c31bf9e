/** A protocol buffer's fields by number. Whole numbers are read; floats, texts and messages stay bytes. */
export class Message {
  readonly #fields = new Map<number, (number | Buffer)[]>();

  /** Throws if the bytes are not a whole message. */
  constructor(bytes: Buffer = Buffer.alloc(0)) {
    let position = 0;
    function varint(): number {
      let value = 0;
      for (let scale = 1; ; scale *= 128) {
        const byte = bytes.readUInt8(position++);
        value += (byte & 127) * scale;
        if (byte < 128) return value;
      }
    }
    function take(length: number | undefined): Buffer {
      if (length === undefined || position + length > bytes.length) throw new RangeError("Not a protocol buffer");
      position += length;
      return bytes.subarray(position - length, position);
    }
    while (position < bytes.length) {
      const tag = varint();
      const [field, wireType] = [tag >>> 3, tag & 7];
      const values = this.#fields.get(field) ?? [];
      values.push(wireType === 0 ? varint() : take(wireType === 2 ? varint() : { 1: 8, 5: 4 }[wireType]));
      this.#fields.set(field, values);
    }
  }

  whole(field: number): number | undefined {
    return this.#fields.get(field)?.findLast((value) => typeof value === "number");
  }

  bytes(field: number): Buffer | undefined {
    return this.#fields.get(field)?.findLast(Buffer.isBuffer);
  }

  messages(field: number): Message[] {
    return (this.#fields.get(field) ?? []).filter(Buffer.isBuffer).map((bytes) => new Message(bytes));
  }
}
