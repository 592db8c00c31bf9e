/** A missing id is the row's number. An id that is taken gets "-2", "-3" and so on, never another row's own. */
export function uniqueIds(written: string[], fallback = (row: number) => String(row + 1)): string[] {
  const reserved = new Set(written);
  const given = new Set<string>();
  const lastSuffix = new Map<string, number>();
  return written.map((own, row) => {
    const base = own || fallback(row);
    let id = base;
    while (given.has(id) || (id !== own && reserved.has(id))) {
      const suffix = (lastSuffix.get(base) ?? 1) + 1;
      lastSuffix.set(base, suffix);
      id = `${base}-${suffix}`;
    }
    given.add(id);
    return id;
  });
}
