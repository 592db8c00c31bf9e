import type { Columns } from "./columns.js";
import { Numeral, Struct, type Table, type Value } from "./table.js";

function asJson(cell: Value): string {
  if (cell instanceof Numeral) return cell.digits;
  if (Array.isArray(cell)) return `[${cell.map(asJson).join(", ")}]`;
  if (!(cell instanceof Struct)) return JSON.stringify(cell);
  return `{${[...cell].map(([key, part]) => `${JSON.stringify(key)}: ${asJson(part)}`).join(", ")}}`;
}

/** An object's members are columns of their own. */
function asText(cell: Value): string {
  if (cell === null || cell instanceof Struct) return "";
  return typeof cell === "string" ? cell.trim() : asJson(cell);
}

/** Gives, for a row, what its item does not hold already. Its own id is among that only if another row took it first. */
export function otherColumns(table: Table, { id, ...columns }: Columns) {
  const used = Object.values(columns).flatMap((name) => name ?? []);
  const others = table.columns.filter((name) => !used.some((one) => name === one || name.startsWith(`${one}.`)));
  return (row: Struct, itemId: string): Record<string, string> | undefined => {
    const entries = others
      .map((name) => [name, asText(row.get(name) ?? null)] as const)
      .filter(([name, text]) => text && (name !== id || text !== itemId));
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  };
}
