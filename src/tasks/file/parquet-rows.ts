import { parquetMetadata, parquetReadObjects, parquetSchema, type SchemaTree } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { DocotError, messageOf } from "../../base/errors.js";
import { normaliseFraction } from "../answers/fractions.js";
import { Numeral, type Struct, structAt, type Value } from "./table.js";

type Converter = (value: unknown) => Value;

function doubleDigits(value: number): string {
  // With an exponent, a number too long for its type is later refused as having lost digits.
  return Math.abs(value) > Number.MAX_SAFE_INTEGER ? value.toExponential() : String(value);
}

/** A float's 0.1 widens to 0.10000000149, so take the fewest digits that give the same float. */
function floatDigits(value: number): string {
  if (Math.fround(value) !== value) return doubleDigits(value);
  if (Math.abs(value) > 2 ** 24) return value.toExponential(4).toUpperCase();
  const spellings = Array.from({ length: 9 }, (_, index) => Number(value.toPrecision(index + 1)));
  return String(spellings.find((spelling) => Math.fround(spelling) === value));
}

function toCell(value: unknown, digitsOf: (value: number) => string): Value {
  if (value === null || value === undefined || Number.isNaN(value)) return null;
  if (typeof value === "string") return value;
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "bigint") return new Numeral(String(value));
  if (typeof value === "number") return new Numeral(digitsOf(value));
  if (value instanceof Date) return value.toJSON();
  if (value instanceof Uint8Array) return new TextDecoder().decode(value);
  if (Array.isArray(value)) return value.map((part) => toCell(part, digitsOf));
  return structAt(
    0,
    Object.entries(value).map(([key, part]) => [key, toCell(part, digitsOf)]),
  );
}

function unscaled(value: unknown): bigint {
  if (!(value instanceof Uint8Array)) return BigInt(value as number | bigint);
  return BigInt.asIntN(value.length * 8, BigInt(`0x0${Buffer.from(value).toString("hex")}`));
}

const hasFloats = ({ element, children }: SchemaTree): boolean => element.type === "FLOAT" || children.some(hasFloats);

/** hyparquet rounds a decimal to a double. With the type taken out of the schema, it hands over the stored integer. */
function takeOverConversion(column: SchemaTree): Converter {
  const { element } = column;
  if (element.converted_type !== "DECIMAL") {
    const digitsOf = hasFloats(column) ? floatDigits : doubleDigits;
    return (value) => toCell(value, digitsOf);
  }
  Object.assign(element, { converted_type: undefined, logical_type: undefined });
  const scale = 10n ** BigInt(element.scale ?? 0);
  return (value) => (value === null ? null : new Numeral(normaliseFraction(unscaled(value), scale)));
}

export async function parquetRows(bytes: Buffer, path: string): Promise<Struct[]> {
  try {
    const file = new Uint8Array(bytes).buffer;
    const metadata = parquetMetadata(file);
    const columns = parquetSchema(metadata).children.map((column) => ({
      name: column.element.name,
      convert: takeOverConversion(column),
    }));
    const rows = await parquetReadObjects({ file, metadata, compressors, utf8: false });
    return rows.map((row, index) =>
      structAt(
        index + 1,
        columns.map(({ name, convert }) => [name.trim(), convert(row[name] ?? null)]),
      ),
    );
  } catch (error) {
    throw new DocotError(
      `Cannot read ${path} as Parquet: ${messageOf(error)}.`,
      "Check that the file is whole, or export it as JSON Lines.",
    );
  }
}
