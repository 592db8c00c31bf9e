// Runs the HTTP engine against real vLLM's front end, which needs no GPU but cannot generate. A loopback relay hands
// each generation to /v1/completions/render, which tells the token ids and settings that vLLM's engine would get.

import assert from "node:assert";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { hubSnapshot } from "../src/base/hub/snapshot.js";
import { cachePath } from "../src/base/installation.js";
import { imaginedTrials } from "../src/design/request.js";
import { chatFrame } from "../src/engines/chat-frame.js";
import { openHttpEngine } from "../src/engines/http/engine.js";
import type { ServerEntry } from "../src/engines/http/entry.js";
import { withVocabulary } from "../src/engines/llama/vocabulary.js";
import { parseModelReference } from "../src/engines/models/reference.js";
import { resolveWeights } from "../src/engines/models/resolve.js";
import { parseSpec } from "../src/run/spec/spec.js";
import { plansOf, workloadsOf } from "../src/run/workloads.js";

const { values: flags } = parseArgs({
  options: { model: { type: "string", default: "smollm2-135m-instruct" }, python: { type: "string" } },
});
const [KEY, CONTEXT] = ["sk-only-for-this-check", 4096];
// Defaults that a model's generation_config.json may bring, and that requests must override.
const SAMPLING_DEFAULTS = { temperature: 0.7, top_p: 0.8, top_k: 20, min_p: 0.1, repetition_penalty: 1.3 };
const GREEDY = {
  temperature: 0,
  top_p: 1,
  top_k: 0,
  min_p: 0,
  repetition_penalty: 1,
  presence_penalty: 0,
  frequency_penalty: 0,
  max_tokens: 1024,
  skip_special_tokens: false,
};
// vLLM leaves out of its answer what equals these.
const UNSAID = { top_p: 1, top_k: 0, min_p: 0, repetition_penalty: 1, presence_penalty: 0, frequency_penalty: 0 };
// The CPU platform's own check asks for Triton, which the front end does not use.
const LAUNCH = `from vllm.platforms.cpu import CpuPlatform
CpuPlatform.check_and_update_config = classmethod(lambda *_: None)
from vllm.entrypoints.cli.main import main
main()`;

function installPython() {
  const environment = cachePath("vllm-front-end");
  console.log(`Installing vLLM without its GPU packages in ${environment}`);
  if (!existsSync(environment)) execFileSync("python3", ["-m", "venv", environment]);
  const python = join(environment, "bin", "python");
  const execute = (...args: string[]) => execFileSync(python, args, { encoding: "utf8" });
  execute("-m", "pip", "install", "--quiet", "--no-deps", "vllm==0.35.0");
  const needs = execute("-c", "import importlib.metadata as m; print(*m.requires('vllm'), sep='\\n')").split("\n");
  // From torch on, the list is about GPUs.
  const beforeTorch = needs.slice(
    0,
    needs.findIndex((need) => need.startsWith("torch==")),
  );
  execute("-m", "pip", "install", "--quiet", "torch==2.13.0", ...beforeTorch);
  return python;
}

async function listen(handler?: RequestListener) {
  const server = createServer(handler).listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  return { server, port: (server.address() as AddressInfo).port };
}

async function startVllm(python: string, folder: string) {
  const { server: spare, port } = await listen();
  spare.close();
  const settings = {
    host: "127.0.0.1",
    port,
    "api-key": KEY,
    "max-model-len": CONTEXT,
    "served-model-name": "model",
    "override-generation-config": JSON.stringify(SAMPLING_DEFAULTS),
  };
  const args = Object.entries(settings).map(([flag, value]) => `--${flag}=${value}`);
  const env = {
    ...process.env,
    VLLM_TARGET_DEVICE: "cpu",
    VLLM_NO_USAGE_STATS: "1",
    HF_HUB_OFFLINE: "1",
    VLLM_HOST_IP: "127.0.0.1",
  };
  const child = spawn(python, ["-c", LAUNCH, "launch", "render", folder, ...args], { env });
  process.on("exit", () => child.kill());
  const log = Promise.all([text(child.stdout), text(child.stderr)]);
  const root = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${root}/health`).catch(() => undefined))) {
    if (child.exitCode !== null) throw new Error(`vLLM did not start:\n${(await log).join("\n")}`);
    await sleep(500);
  }
  return root;
}

function check(what: string, passed: boolean) {
  console.log(`${passed ? "ok    " : "FAILED"} ${what}`);
  if (!passed) process.exitCode = 1;
}

const reference = parseModelReference(flags.model);
const weights = await resolveWeights(reference);
const { location } = reference;
const folder =
  location.kind === "hub" ? (await hubSnapshot(location.repo, location.revision, {})).folder : location.path;
const root = await startVllm(flags.python ?? installPython(), folder);

/** What vLLM's engine would get. */
interface Rendered {
  token_ids: number[];
  sampling_params: object;
  cache_salt?: string;
}

const relay = { rendered: [] as Rendered[], spoil: {} };
const relayServer = await listen(async (request, response) => {
  const generates = request.url === "/v1/completions";
  const sent = await text(request);
  const answer = await fetch(root + request.url + (generates ? "/render" : ""), {
    method: request.method,
    headers: { "content-type": "application/json", authorization: request.headers.authorization ?? "" },
    body: generates ? JSON.stringify({ ...JSON.parse(sent), ...relay.spoil }) : sent || undefined,
  });
  if (!generates || !answer.ok) return response.writeHead(answer.status).end(await answer.text());
  relay.rendered = (await answer.json()) as Rendered[];
  const usage = { prompt_tokens: relay.rendered[0]?.token_ids.length };
  response.end(`data: ${JSON.stringify({ choices: [{ text: "", finish_reason: "stop" }], usage })}\n\n`);
});
const url = `http://127.0.0.1:${relayServer.port}/v1`;
const failureOf = (entry: ServerEntry) => openHttpEngine(entry).then(() => "", String);

process.env.DOCOT_API_KEY = "sk-wrong";
check("a wrong key is understood", /Set DOCOT_API_KEY/.test(await failureOf({ url })));
process.env.DOCOT_API_KEY = KEY;
check("a wrong name is understood", /has no model/.test(await failureOf({ url, model: "other" })));
check("a wrong URL is understood", /ends in \/v1/.test(await failureOf({ url: `${url}/chat` })));

const engine = await openHttpEngine({ url });
console.log(`${flags.model} on ${Object.values(engine.info.numerics).join(" ")}`);
const frame = chatFrame(engine.info, flags.model);
const spec = parseSpec({ models: flags.model, tasks: ["addition:2", "multiplication:3"], shots: [0, 4], items: 5 });
const cot = {
  status: "complete",
  reply: "1. <think>12 × 3</think> = 36 <|im_end|> é</s>\n2. <|endoftext|> Add 4.",
} as const;
const trials = plansOf(await workloadsOf(spec), spec, flags.model, frame)
  .flatMap(({ design, items, arms }) => items.flatMap((item) => imaginedTrials(design, item, arms, cot.reply)))
  .map(([, trial]) => ("request" in trial ? trial : assert.fail(`A trial has no request: ${JSON.stringify(trial)}`)));

await withVocabulary(weights.path, async (vocabulary) => {
  check("the chat frame is the local one", isDeepStrictEqual(frame, chatFrame(vocabulary, flags.model)));
  const agreeing = { "token ids": 0, "greedy settings": 0, "a cache salt in repeat alone": 0 };
  for (const { request, routing } of trials) {
    await engine.complete(request, routing);
    const { token_ids, sampling_params, cache_salt } = relay.rendered.pop() ?? assert.fail("vLLM refused a request.");
    const settings = { ...UNSAID, ...sampling_params };
    agreeing["token ids"] += Number(isDeepStrictEqual(token_ids, vocabulary.tokenize(request.prompt)));
    agreeing["greedy settings"] += Number(isDeepStrictEqual(settings, { ...settings, ...GREEDY }));
    agreeing["a cache salt in repeat alone"] += Number(Boolean(cache_salt) === (routing.freshFrom !== undefined));
  }
  for (const [what, count] of Object.entries(agreeing))
    check(`${what}: ${count} of ${trials.length} requests`, count === trials.length);
});

for (const [what, spoil, expected] of [
  ["a prompt that is too long", { prompt: Array(CONTEXT + 1).fill(100) }, /^skipped .*context/],
  ["an invalid setting", { top_p: 2 }, /^failed .*top_p/],
] as const) {
  relay.spoil = spoil;
  const { request, routing } = trials[0] ?? assert.fail("No trial was planned.");
  const completion = await engine.complete(request, routing);
  const [status, reason] = [completion.status, "reason" in completion ? completion.reason : ""];
  check(`${what} is ${status}: ${reason}`, expected.test(`${status} ${reason}`));
}
await engine.close();
process.exit();
