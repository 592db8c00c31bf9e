import { statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { DocotError } from "../../base/errors.js";
import { expandHome } from "../../base/installation.js";

/** The weight types that transformers.js knows, and what each adds to the name of the graph's file. */
export const DTYPE_SUFFIXES = {
  fp32: "",
  fp16: "_fp16",
  q8: "_quantized",
  int8: "_int8",
  uint8: "_uint8",
  q4: "_q4",
  q4f16: "_q4f16",
  bnb4: "_bnb4",
  q2: "_q2",
  q2f16: "_q2f16",
  q1: "_q1",
  q1f16: "_q1f16",
} as const;

export type Dtype = keyof typeof DTYPE_SUFFIXES;

export interface OnnxReference {
  /** A short name for reports. */
  name: string;
  /** Where the model comes from, in one spelling however the user wrote it. It begins with "onnx:". */
  source: string;
  location: { kind: "folder"; path: string } | { kind: "hub"; repo: string; revision: string };
  dtype: Dtype;
}

const NAME = String.raw`\w[\w.-]*`;
const REPOSITORY = new RegExp(`^(${NAME}/${NAME})(?:@(${NAME}))?$`);

const isDtype = (text: string): text is Dtype => Object.hasOwn(DTYPE_SUFFIXES, text);

function locate(text: string): OnnxReference["location"] | undefined {
  const path = resolve(expandHome(text));
  const found = text ? statSync(path, { throwIfNoEntry: false }) : undefined;
  if (found?.isDirectory()) return { kind: "folder", path };
  if (found) throw new DocotError(`${path} is a file.`, "Give the export's folder, which holds config.json.");
  const [, repo, revision = "main"] = text.match(REPOSITORY) ?? [];
  return repo ? { kind: "hub", repo, revision } : undefined;
}

function describe(location: OnnxReference["location"], dtype: Dtype): OnnxReference {
  const place = location.kind === "folder" ? location.path : location.repo;
  const revision = location.kind === "hub" && location.revision !== "main" ? `@${location.revision}` : "";
  const suffix = dtype === "fp32" ? "" : `:${dtype}`;
  return { name: `${basename(place)}:${dtype}`, source: `onnx:${place}${revision}${suffix}`, location, dtype };
}

/** Reads what follows "onnx:". It opens no connection. */
export function parseOnnxReference(text: string): OnnxReference {
  const whole = locate(text);
  if (whole) return describe(whole, "fp32");

  const [, start = "", suffix = ""] = text.match(/^(.+):(\w+)$/) ?? [];
  const location = locate(start);
  if (!location) {
    throw new DocotError(
      `There is no model "onnx:${text}".`,
      "Give onnx:<folder>[:<dtype>] or onnx:<owner>/<repo>[@<revision>][:<dtype>].",
    );
  }
  const dtype = suffix.toLowerCase();
  if (isDtype(dtype)) return describe(location, dtype);
  throw new DocotError(`"${suffix}" is not an ONNX weight type.`, `Use: ${Object.keys(DTYPE_SUFFIXES).join(", ")}.`);
}
