import { spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { createParser } from "eventsource-parser";
import { Agent, request } from "undici";
import type { Completion, Engine, Request } from "../../src/engines/engine.js";
import type { Vocabulary } from "../../src/engines/llama/vocabulary.js";
import { stopRule } from "../../src/engines/stop.js";

export interface Server {
  /** The path of llama-server. */
  program: string;
  weights: string;
  cores: number;
  /** Of each slot. */
  context: number;
  vocabulary: Vocabulary;
}

export interface ServerSetting {
  slots: number;
  flash: boolean;
}

interface Chunk {
  content: string;
  tokens?: number[];
  timings: { prompt_n: number; cache_n: number; predicted_n: number };
  stop: boolean;
  error?: { message: string };
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await new Promise((closed) => server.close(closed));
  return port;
}

async function* events(body: Readable) {
  const parsed: Chunk[] = [];
  const parser = createParser({ onEvent: ({ data }) => parsed.push(JSON.parse(data)) });
  for await (const text of body.setEncoding("utf8")) {
    parser.feed(text);
    yield* parsed.splice(0);
  }
}

/**
 * llama-server as an engine. Unlike docot's own client it lets the server take all it can from its cache, in `repeat`
 * too. A reply is streamed, and hung up on where the stop rule ends it.
 */
export async function openServer(
  { program, weights, cores, context, vocabulary }: Server,
  { slots, flash }: ServerSetting,
  signal?: AbortSignal,
): Promise<Engine> {
  const port = await freePort();
  const flags = ["-m", weights, "--host", "127.0.0.1", "--port", port, "-t", cores, "-tb", cores, "--no-warmup"];
  flags.push("-np", slots, "-c", slots * context, "-fa", flash ? "on" : "off", "--special");
  const child = spawn(program, flags.map(String), { stdio: "ignore" });
  await once(child, "spawn");
  const exited = once(child, "exit");
  const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });
  const root = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${root}/health`).catch(() => undefined))?.ok) {
    if (child.exitCode !== null || child.signalCode) throw new Error(`llama-server ${flags.join(" ")} did not start.`);
    await sleep(10);
  }

  const usage = { evaluatedTokens: 0, reusedTokens: 0, generatedTokens: 0 };
  async function complete({ prompt, maxTokens, stop }: Request): Promise<Completion> {
    const tokens = vocabulary.tokenize(prompt);
    const sampling = { samplers: ["top_k"], top_k: 1, temperature: 0, n_predict: maxTokens };
    const reading = { stream: true, return_tokens: true, timings_per_token: true };
    const body = JSON.stringify({ prompt: tokens, cache_prompt: true, ...sampling, ...reading });
    const response = await request(`${root}/completion`, { method: "POST", body, dispatcher, signal });
    if (response.statusCode !== 200) throw new Error(`llama-server refused a request: ${await response.body.text()}`);
    const cut = stopRule(stop);
    let text = "";
    for await (const { content, tokens: [token] = [], timings, stop: over, error } of events(response.body)) {
      if (error) throw new Error(`llama-server failed: ${error.message}`);
      const ended = token !== undefined && vocabulary.isEnd(token);
      if (!ended) text += content;
      const reply = ended ? text : cut(text);
      if (reply === undefined && !over) continue;
      usage.evaluatedTokens += timings.prompt_n;
      usage.reusedTokens += timings.cache_n;
      usage.generatedTokens += timings.predicted_n;
      const counts = { promptTokens: tokens.length, replyTokens: timings.predicted_n - Number(ended) };
      return { status: reply === undefined ? "truncated" : "complete", reply: reply ?? text, ...counts };
    }
    throw new Error("llama-server broke off a reply.");
  }

  return {
    info: { weightsSha256: weights, template: vocabulary.template, numerics: {}, context, settings: { slots, flash } },
    usage,
    capacity: slots,
    complete,
    async close() {
      child.kill("SIGKILL");
      await Promise.all([exited, dispatcher.destroy()]);
    },
  };
}
