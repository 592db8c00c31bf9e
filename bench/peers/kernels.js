import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { sum } from "simple-statistics";

const SEQUENCES = [8, 16, 32];
const TOKENS_DECODED = 8;

/** The mean rate of `copies` processes that run side by side and share the cores, times their number. */
async function rateOf(field, { bin, model, cores }, { flash, copies, prompt, sequences = 1, decoded = 1 }) {
  const threads = Math.floor(cores / copies);
  const context = sequences * 256 * Math.ceil((prompt + decoded + 1) / 256);
  const flags = ["-m", model, "-t", threads, "-tb", threads, "-c", context, "-fa", flash ? "on" : "off", "-pps"];
  flags.push("-npp", prompt, "-ntg", decoded, "-npl", sequences, "--output-format", "jsonl");
  const run = () => promisify(execFile)(join(bin, "llama-batched-bench"), flags.map(String));
  const outputs = await Promise.all(Array.from({ length: copies }, run));
  return sum(outputs.map(({ stdout }) => JSON.parse(stdout.match(/^\{.*\}$/m)[0])[field]));
}

async function best(settings, measure) {
  const tried = [];
  for (const setting of settings) tried.push({ ...setting, rate: await measure(setting) });
  return tried.reduce((a, b) => (b.rate > a.rate ? b : a));
}

/**
 * The time that llama-batched-bench's best rates allow for some work. The first call tries flash attention on and off,
 * one wide process against one a core, and then the batch; given its result as `known`, later ones time only the best.
 */
export async function kernels(machine, work, known) {
  const layouts = [true, false].flatMap((flash) =>
    [...new Set([1, machine.cores])].map((copies) => ({ flash, copies })),
  );
  // It prefills from an empty cache. A token's cost is linear in its depth, so twice the depth gives the rate there.
  const prompt = Math.round(2 * work.promptDepth);
  const prefill = await best(known ? [known.prefill] : layouts, (one) =>
    rateOf("speed_pp", machine, { ...one, prompt }),
  );

  const deep = { prompt: Math.round(work.replyDepth), decoded: TOKENS_DECODED };
  const decodeRate = (setting) => rateOf("speed_tg", machine, { ...setting, ...deep });
  const [fewest, ...more] = SEQUENCES;
  let decode = await best(known ? [known.decode] : layouts.map((one) => ({ ...one, sequences: fewest })), decodeRate);
  if (!known) {
    const wider = await best(
      more.map((sequences) => ({ ...decode, sequences })),
      decodeRate,
    );
    if (wider.rate > decode.rate) decode = wider;
  }
  return { seconds: work.promptTokens / prefill.rate + work.replyTokens / decode.rate, prefill, decode };
}
