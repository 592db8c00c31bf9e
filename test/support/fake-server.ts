import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { eventsOf, OWNERS, refusal, routesOf } from "./fake-routes.js";
import { fakeTokenizer } from "./fake-tokenizer.js";
import { ANSWERERS, CHATML, scriptFor } from "./scripted.js";

const DEFAULTS = {
  profile: "vllm",
  models: ["org/tiny"],
  weights: "/weights/tiny",
  /** Those of `models` that are adapters on the first. */
  adapters: [],
  version: "1.0",
  template: CHATML.source,
  tellsTemplate: false,
  sentencePiece: false,
  context: 8192,
  replyLimit: Infinity,
  chunkSize: 3,
  key: undefined,
  /** What its chunks call the model. Default: what the request did. */
  replyName: undefined,
  /** `{ version, parameters }`, to pass for Ollama. With no version it hides Ollama's own routes. */
  ollama: undefined,
  /** Of a token, given its text. */
  logprob: (_token) => -0.5,
  /** From the prompt's text to the reply. It may be async. */
  script: scriptFor(ANSWERERS["causal-chain"]),
  /**
   * Spoils a generation, given `{ prompt, body, isCheck }`, by returning `{ status, message, headers }`, "reset",
   * "silence", or a function that rewrites the list of events. There "reset" and "silence" may stand too, as may
   * `{ keepAlive }`, a text that is sent for ever, and `{ whole }`, a body in place of the stream.
   */
  fault: (_request) => undefined,
};

/**
 * A loopback server that mimics a profile, for as long as the test lasts. `settings` can be changed while it runs.
 * `requests` holds the generations asked for, less the engine's checks that it works.
 */
export async function startFakeServer(overrides = {}) {
  const settings = { ...DEFAULTS, ...overrides };
  const requests = [];
  const keysSeen = new Set();

  async function generate(body, response, tokenizer) {
    const sent = body.messages?.[0].content ?? body.prompt;
    const prompt = typeof sent === "string" ? sent : tokenizer.decode(sent);
    const isCheck = /^(<s> )?a$/.test(prompt);
    const request = { prompt, body, isCheck, closed: once(response, "close") };
    if (!isCheck) requests.push(request);

    const fault = settings.fault(request);
    if (fault?.status) throw fault;
    const planned = eventsOf(settings, body, [...sent].length, isCheck ? "b" : await settings.script(prompt));
    const about = { model: settings.replyName ?? body.model, system_fingerprint: settings.ollama && "fp_ollama" };
    response.statusCode = 200;
    response.setHeader("content-type", "text/event-stream");
    for (const event of typeof fault === "string" ? [fault] : (fault?.(planned) ?? planned)) {
      if (event === "silence") return;
      if (event === "reset") return response.destroy();
      if (event.whole) return response.end(event.whole);
      if (event.keepAlive) {
        const beat = setInterval(() => response.write(event.keepAlive), 10);
        return response.on("close", () => clearInterval(beat));
      }
      // Split by bytes, so that characters and events alike arrive in halves.
      const bytes = Buffer.from(`data: ${JSON.stringify({ ...about, ...event })}\n\n`);
      const half = bytes.findIndex((byte) => byte > 127) + 1 || 20;
      for (const part of [bytes.subarray(0, half), bytes.subarray(half)])
        await new Promise((written) => response.write(part, () => setImmediate(written)));
    }
    response.end("data: [DONE]\n\n");
  }

  async function answer(request, response) {
    const { profile, models, weights, context, key, sentencePiece } = settings;
    const path = request.url.replace(/\?.*/, "");
    const body = JSON.parse((await text(request)) || "{}");
    const given = request.headers.authorization;
    if (given) keysSeen.add(given);
    if (key && given !== `Bearer ${key}`) throw refusal(401, `Incorrect API key provided: ${given}`);
    if (body.model && !models.includes(body.model) && profile !== "llama-server")
      throw refusal(404, `The model \`${body.model}\` does not exist.`);

    const tokenizer = fakeTokenizer(sentencePiece);
    if (/^\/v1(\/chat)?\/completions$/.test(path) && !body.prompt_logprobs) return generate(body, response, tokenizer);
    const more = profile === "vllm" || profile === "sglang" ? { root: weights, max_model_len: context } : {};
    const onBase = (id) => settings.adapters.includes(id) && { root: `/adapters/${id}`, parent: models[0] };
    const list = () => ({ data: models.map((id) => ({ id, owned_by: OWNERS[profile], ...more, ...onBase(id) })) });
    const route = path === "/v1/models" ? list : routesOf(settings, tokenizer)[path];
    if (!route) throw refusal(404, "Not Found");
    response.end(JSON.stringify(route(body)));
  }

  const server = createServer((request, response) =>
    answer(request, response).catch(({ status = 500, message, headers }) => {
      const error = { message, code: status };
      const body = settings.profile === "sglang" ? { object: "error", ...error } : { error };
      response.writeHead(status, headers).end(JSON.stringify(body));
    }),
  );
  const listen = (port) => once(server.listen(port, "127.0.0.1"), "listening");
  async function kill() {
    const closed = new Promise((done) => server.close(done));
    server.closeAllConnections();
    await closed;
  }
  await listen(0);
  const { port } = server.address();
  onTestFinished(kill);
  return { url: `http://127.0.0.1:${port}/v1`, settings, requests, keysSeen, kill, restart: () => listen(port) };
}
