import { z } from "zod";
import type { Client } from "./client.js";
import { Fault } from "./fault.js";

export const OLLAMA_FINGERPRINT = "fp_ollama";

const FIRST_GREEDY_VERSION = "0.32.10";
const OLD_DEFAULT_PENALTY = 1.1;

/** The repetition penalty that Ollama applies to a model. No request to /v1 can turn it off. */
export async function ollamaPenalty(client: Client, model: string): Promise<number | "unknown"> {
  try {
    const shown = await client.json(`${client.root}/api/show`, z.object({ parameters: z.string().nullish() }), {
      model,
    });
    const own = shown.parameters?.match(/^repeat_penalty\s+([\d.]+)/m)?.[1];
    if (own) return Number(own);
    const { version } = await client.json(`${client.root}/api/version`, z.object({ version: z.string() }));
    // A build from source calls itself 0.0.0.
    if (version === "0.0.0") return "unknown";
    return version.localeCompare(FIRST_GREEDY_VERSION, "en", { numeric: true }) < 0 ? OLD_DEFAULT_PENALTY : 1;
  } catch (error) {
    // A gateway may pass on /v1 alone.
    if (error instanceof Fault) return "unknown";
    throw error;
  }
}

export function penaltyWarning(url: string, model: string, penalty: number | "unknown"): string {
  const problem =
    penalty === "unknown"
      ? `may not be decoded greedily: Ollama before v${FIRST_GREEDY_VERSION} applies a repetition penalty, and ${url} does not tell whether it does`
      : `is not decoded greedily: Ollama at ${url} applies a repetition penalty of ${penalty}`;
  return (
    `Warning: ${model} ${problem}. That discourages an answer from repeating the reasoning. ` +
    `Run "ollama create" on a Modelfile with the lines "FROM ${model}" and "PARAMETER repeat_penalty 1", and test that model with another --out.`
  );
}
