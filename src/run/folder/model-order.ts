import type { Manifest } from "../../store/manifest.js";

/**
 * Puts a folder's models, and their cells, in the order of the latest command. Those that it does not name keep their
 * places, so that running two stages again leaves the one between them where it was.
 */
export function putInOrder(manifest: Manifest, given: string[]): void {
  const { models, cells } = manifest;
  const named = models.filter(({ name }) => given.includes(name));
  const inOrder = named.toSorted((a, b) => given.indexOf(a.name) - given.indexOf(b.name));
  const ordered = models.map((model) => inOrder[named.indexOf(model)] ?? model);
  models.splice(0, models.length, ...ordered);
  const place = (name: string) => models.findIndex((model) => model.name === name);
  cells.sort((a, b) => place(a.model) - place(b.model));
}
