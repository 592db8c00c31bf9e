import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { RunOptions } from "../events.js";
import { chooseFiles } from "./choose-files.js";
import { hubSnapshot } from "./hub.js";
import type { ModelReference } from "./reference.js";

const CHECKPOINT_BITS = 16;

/** From a name such as model-Q4_K_M.gguf. Block scales add about half a bit. */
function bitsPerWeight(file: string): number {
  const [, kind = "Q", bits = "8"] = file.match(/(?<![a-z])(I?Q|B?F)(\d\d?)(?=[_.])/i) ?? [];
  return Number(bits) + (/q/i.test(kind) ? 0.5 : 0);
}

/** Roughly how many parameters a model has, from the sizes of its files. It downloads no weights. */
export async function roughParameters(
  { location, quant, source }: ModelReference,
  options: RunOptions,
): Promise<number> {
  if (location.kind === "file") return (8 * statSync(location.path).size) / bitsPerWeight(location.path);
  const files =
    location.kind === "hub"
      ? (await hubSnapshot(location.repo, location.revision, options)).files
      : readdirSync(location.path).map((path) => ({
          path,
          size: statSync(join(location.path, path), { throwIfNoEntry: false })?.size ?? 0,
        }));
  const bitsOf = (names: string[]) =>
    8 * files.reduce((sum, { path, size }) => sum + (names.includes(path) ? size : 0), 0);
  const choice = chooseFiles(
    files.map(({ path }) => path),
    quant,
    source,
  );
  return choice.kind === "gguf"
    ? bitsOf([choice.file]) / bitsPerWeight(choice.file)
    : bitsOf(choice.files) / CHECKPOINT_BITS;
}
