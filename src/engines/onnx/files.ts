import { readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { DocotError } from "../../base/errors.js";
import { DTYPE_SUFFIXES, type OnnxReference } from "./reference.js";

export const SUBFOLDER = "onnx";

const REQUIRED = ["config.json", "tokenizer.json"];
const OPTIONAL = [
  "generation_config.json",
  "tokenizer_config.json",
  "special_tokens_map.json",
  "chat_template.jinja",
  "chat_template.json",
];
const HOW_TO_EXPORT = "Make one with `optimum-cli export onnx --model MODEL --task text-generation-with-past FOLDER`.";

/** Paths from the export's folder. */
export interface ExportFiles {
  /** Where the graph lies: the subfolder, or "" for the top. */
  subfolder: string;
  /** The graph, then its external data. */
  weights: string[];
  /** The configuration and the tokenizer. */
  settings: string[];
}

/** Picks what one weight type needs from the paths at the top of an export and in its subfolder. */
export function chooseExportFiles(paths: string[], { dtype, source }: OnnxReference): ExportFiles {
  const graphWith = (suffix: string) =>
    [`${SUBFOLDER}/model${suffix}.onnx`, `model${suffix}.onnx`].find((path) => paths.includes(path));

  const graph = graphWith(DTYPE_SUFFIXES[dtype]);
  if (!graph) {
    const others = Object.entries(DTYPE_SUFFIXES).flatMap(([other, suffix]) => (graphWith(suffix) ? `:${other}` : []));
    throw new DocotError(
      `${source} has no model${DTYPE_SUFFIXES[dtype]}.onnx, at its top or in ${SUBFOLDER}/.`,
      others.length > 0 ? `End the name with one of: ${others.join(", ")}.` : HOW_TO_EXPORT,
    );
  }
  const missing = REQUIRED.find((name) => !paths.includes(name));
  if (missing) throw new DocotError(`${source} has no ${missing}.`, "Give the folder that holds the whole export.");

  const data = paths.filter((path) => path.startsWith(graph) && /^[._]data(_\d+)?$/.test(path.slice(graph.length)));
  return {
    subfolder: graph.startsWith(`${SUBFOLDER}/`) ? SUBFOLDER : "",
    weights: [graph, ...data.sort()],
    settings: [...REQUIRED, ...OPTIONAL].filter((name) => paths.includes(name)),
  };
}

// A graph with external data is small; a large one holds its own weights.
const LARGEST_BARE_GRAPH = 2 ** 26;
// In the graph's protobuf, a tensor's file follows this key and one byte of length.
const LOCATION_KEY = "\n\x08location\x12";

/** Refuses a graph whose data has another name, since the weights' hash would then miss it. */
export function checkExternalData(folder: string, { subfolder, weights }: ExportFiles): void {
  const graph = join(folder, weights[0] as string);
  if (statSync(graph).size > LARGEST_BARE_GRAPH) return;
  const [, ...entries] = readFileSync(graph, "latin1").split(LOCATION_KEY);
  const names = entries.map((entry) => entry.slice(1, 1 + entry.charCodeAt(0)));
  const stray = names.find((name) => !weights.includes(posix.join(subfolder, name)));
  if (stray === undefined) return;
  throw new DocotError(
    `${graph} keeps weights in ${stray}, which is missing or not named after the graph.`,
    `Save the model with its external data in ${posix.basename(weights[0] as string)}_data.`,
  );
}
