import { createHash } from "node:crypto";
import { readdirSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import type { RunOptions } from "../../base/events.js";
import { fileSha256 } from "../../base/file-hash.js";
import { download, hubSnapshot, hubSubfolder, type Snapshot } from "../../base/hub/snapshot.js";
import { checkExternalData, chooseExportFiles, type ExportFiles, SUBFOLDER } from "./files.js";
import { type OnnxReference, parseOnnxReference } from "./reference.js";

/** An export whose files are all on disk. */
export interface ResolvedOnnx extends Omit<OnnxReference, "location"> {
  folder: string;
  subfolder: string;
  weightBytes: number;
  /** Covers the tokenizer and configuration too, as a GGUF's hash does. */
  sha256: string;
}

interface Listing extends ExportFiles {
  folder: string;
  weightBytes: number;
  snapshot?: Snapshot;
}

function localFiles(folder: string, subfolder: string): { path: string; size: number }[] {
  return readdirSync(join(folder, subfolder)).flatMap((name) => {
    const path = posix.join(subfolder, name);
    const stats = statSync(join(folder, path), { throwIfNoEntry: false });
    if (path === SUBFOLDER && stats?.isDirectory()) return localFiles(folder, path);
    return stats?.isFile() ? [{ path, size: stats.size }] : [];
  });
}

async function wholeSnapshot(repo: string, revision: string, options: RunOptions): Promise<Snapshot> {
  const top = await hubSnapshot(repo, revision, options);
  if (!top.subfolders.includes(SUBFOLDER)) return top;
  return { ...top, files: [...top.files, ...(await hubSubfolder(top, SUBFOLDER, options)).files] };
}

async function list(reference: OnnxReference, options: RunOptions): Promise<Listing> {
  function choose(folder: string, files: { path: string; size: number }[]): Listing {
    const paths = files.map(({ path }) => path);
    const chosen = chooseExportFiles(paths, reference);
    const weightBytes = files.reduce((sum, { path, size }) => sum + (chosen.weights.includes(path) ? size : 0), 0);
    return { ...chosen, folder, weightBytes };
  }
  const { location } = reference;
  if (location.kind === "folder") return choose(location.path, localFiles(location.path, ""));
  const snapshot = await wholeSnapshot(location.repo, location.revision, options);
  return { ...choose(snapshot.folder, snapshot.files), snapshot };
}

/** The size of the graph and its external data, and roughly how many parameters that is. It downloads neither. */
export async function onnxSize(reference: OnnxReference, options: RunOptions = {}) {
  const { weightBytes } = await list(reference, options);
  const bitsPerWeight = Number(reference.dtype.match(/\d+/));
  return { bytes: weightBytes, roughParameters: (8 * weightBytes) / bitsPerWeight };
}

/** Downloads whatever the export lacks on disk, without loading it. `text` is what follows "onnx:". */
export async function resolveOnnx(text: string, options: RunOptions = {}): Promise<ResolvedOnnx> {
  const reference = parseOnnxReference(text);
  const listing = await list(reference, options);
  const { folder, subfolder, weights, settings, weightBytes, snapshot } = listing;
  const paths = [...weights, ...settings];
  if (snapshot) await download(snapshot, paths, options);
  checkExternalData(folder, listing);

  const hash = createHash("sha256");
  for (const path of paths) hash.update(await fileSha256(join(folder, path), options));
  const { name, source, dtype } = reference;
  return { name, source, dtype, folder, subfolder, weightBytes, sha256: hash.digest("hex") };
}
