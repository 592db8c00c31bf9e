/** The sizes that a forward pass may have, in tokens. */
export interface Rows {
  min: number;
  multiple: number;
}

export const ANY_ROWS: Rows = { min: 1, multiple: 1 };

export function paddedRows(rows: number, { min, multiple }: Rows): number {
  return Math.max(min, Math.ceil(rows / multiple) * multiple);
}
