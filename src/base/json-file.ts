import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { z } from "zod";
import { DocotError, messageOf } from "./errors.js";
import { parseJson } from "./parse-json.js";

export function describeIssue(error: z.ZodError): string {
  const [issue] = error.issues;
  return issue?.path.length ? `${issue.path.join(".")}: ${issue.message}` : `${issue?.message}`;
}

export function readJsonFile<T>(path: string, schema: z.ZodType<T>, remedy: string): T {
  let json: unknown;
  try {
    json = parseJson(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    throw new DocotError(`Cannot read ${path}: ${messageOf(error)}.`, remedy);
  }
  const parsed = schema.safeParse(json);
  if (!parsed.success) throw new DocotError(`${path}: ${describeIssue(parsed.error)}.`, remedy);
  return parsed.data;
}

/** Writes by renaming, so that a reader or a crash never meets half a file. */
export function replaceFile(path: string, text: string, temporary = `${path}.${randomUUID()}.part`): void {
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(temporary, text, { flush: true });
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}

export const writeJsonFile = (path: string, value: unknown, temporary?: string) =>
  replaceFile(path, `${JSON.stringify(value, null, 2)}\n`, temporary);
