import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { expect, test } from "vitest";
import { packageFile } from "../src/base/installation.js";

const LAYERS = ["base", "tasks", "engines", "design", "store", "analysis", "run", "tools", "report", "cli", "index.ts"];
const SOURCE = packageFile("src");

/** Each relative path that a source file names: imports of values and of types, dynamic imports and workers' URLs. */
const imports = readdirSync(SOURCE, { recursive: true })
  .filter((file) => /\.c?ts$/.test(file))
  .flatMap((file) =>
    [...readFileSync(join(SOURCE, file), "utf8").matchAll(/"(\.\.?\/[^"]+)\.js"/g)].map(([, path]) => ({
      from: file,
      to: join(dirname(file), `${path}.ts`),
    })),
  );
const layerOf = (file) => LAYERS.indexOf(file.split(sep)[0]);

test("the source holds these layers and nothing else", () => {
  expect(readdirSync(SOURCE).sort()).toEqual(LAYERS.toSorted());
});

test("each layer imports only those before it, types included", () => {
  expect(imports).toContainEqual({ from: "index.ts", to: join("tasks", "item.ts") });
  expect(imports.filter(({ from, to }) => layerOf(to) > layerOf(from))).toEqual([]);
});

test("the spec stops at run/: reports are made from the run folder alone", () => {
  const takeSpec = imports.filter(({ to }) => to.startsWith(join("run", "spec", sep)));
  expect(new Set(takeSpec.map(({ from }) => LAYERS[layerOf(from)]))).toEqual(
    new Set(["run", "tools", "cli", "index.ts"]),
  );
});

test("no files import each other in a circle, types included", () => {
  let left = imports.filter(({ from, to }) => from !== to);
  // An import of a file that imports nothing more is part of no circle.
  for (let before = 0; left.length !== before; ) {
    const importing = new Set(left.map(({ from }) => from));
    const imported = new Set(left.map(({ to }) => to));
    [before, left] = [left.length, left.filter(({ from, to }) => importing.has(to) && imported.has(from))];
  }
  expect(left).toEqual([]);
});

test("engines know nothing of tasks", () => {
  expect(imports.filter(({ from, to }) => from.startsWith("engines") && to.startsWith("tasks"))).toEqual([]);
});
