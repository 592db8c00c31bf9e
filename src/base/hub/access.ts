import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { isOffline, isSwitchedOn, MissingOffline, RETRY } from "../download.js";
import { DocotError } from "../errors.js";
import type { RunOptions } from "../events.js";
import { fetchOk } from "../fetch.js";
import { expandHome } from "../installation.js";

export interface HubRepo {
  type: "model" | "dataset";
  /** Such as openai/gsm8k. */
  name: string;
}

export const hubUrl = () => (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");

/** Where the hub's own tools keep their token and their cache. */
export const hubHome = () =>
  expandHome(process.env.HF_HOME || join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "huggingface"));

/** The token that the hub's own tools would send, and where it comes from. */
export function hubToken(): { value: string; source: string } | undefined {
  for (const source of ["HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"]) {
    const value = process.env[source]?.trim();
    if (value) return { value, source };
  }
  if (isSwitchedOn("HF_HUB_DISABLE_IMPLICIT_TOKEN")) return undefined;
  const source = expandHome(process.env.HF_TOKEN_PATH || join(hubHome(), "token"));
  try {
    const value = readFileSync(source, "utf8").trim();
    return value ? { value, source } : undefined;
  } catch {
    // In an HF_HOME that a group shares, the token is often another user's, and cannot be read.
    return undefined;
  }
}

export function accessRemedy({ type, name }: HubRepo): string {
  const kind = type === "model" ? "model" : "data set";
  const token = hubToken();
  return token
    ? `Check the name hf:${name}, that the token in ${token.source} is valid, and that its account has been granted access on the ${kind}'s page.`
    : `Check the name hf:${name}; a gated or private ${kind} needs HF_TOKEN or "hf auth login".`;
}

export const missingOffline = ({ name }: HubRepo) =>
  new MissingOffline(`hf:${name}`, "Run once with a network, or copy that folder from a machine that has.");

function authorization(url: string): Record<string, string> {
  const token = hubToken();
  // The address of a listing's next page is the server's to choose.
  if (!token || !url.startsWith(`${hubUrl()}/`)) return {};
  // fetch would quote such a token in its error.
  if (/[^!-~]/.test(token.value))
    throw new DocotError(`${token.source} holds more than a token.`, 'Correct it, or run "hf auth login".');
  return { authorization: `Bearer ${token.value}` };
}

export async function getFromHub(
  repo: HubRepo,
  url: string,
  options: RunOptions,
  headers: Record<string, string> = {},
): Promise<Response> {
  if (isOffline(options)) throw missingOffline(repo);
  const remedy = (status = 0) => ([401, 403, 404].includes(status) ? accessRemedy(repo) : RETRY);
  return fetchOk(url, { ...headers, ...authorization(url) }, remedy, options);
}
