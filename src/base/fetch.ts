import { DocotError, messageOf } from "./errors.js";
import type { RunOptions } from "./events.js";
import { backOff, describeRetries, RETRY_POLICY, retryAfterMs } from "./retry.js";

const variable = (name: string) => (process.env[name] || process.env[name.toUpperCase()])?.trim();

/** As curl reads NO_PROXY: a name stands for its subdomains too. undici's own reader misses those, and warns. */
function isExempt({ hostname, port, protocol }: URL): boolean {
  const names = [hostname, `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`];
  const entries =
    variable("no_proxy")
      ?.toLowerCase()
      .match(/[^\s,]+/g) ?? [];
  return entries.some(
    (entry) => entry === "*" || names.some((name) => `.${name}`.endsWith(entry.replace(/^\*?\.?/, "."))),
  );
}

/** The proxy that HTTPS_PROXY or HTTP_PROXY gives for an address, unless NO_PROXY exempts it. */
export function proxyFor(url: URL): URL | undefined {
  const name = url.protocol === "https:" ? "https_proxy" : "http_proxy";
  const value = variable(name);
  if (!value || isExempt(url)) return undefined;
  const address = value.includes("://") ? value : `http://${value}`;
  if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
  // The value may hold a password, so it is not quoted.
  throw new DocotError(`${name.toUpperCase()} is not the address of an HTTP proxy.`, "Write it as http://host:port.");
}

const PASSING_STATUSES = [408, 429, 500, 502, 503, 504];

/** The proxy is chosen for each host, since a redirect may lead to another. */
async function send(url: string, headers: Record<string, string>, signal?: AbortSignal): Promise<Response> {
  const { Agent, fetch, Pool, ProxyAgent } = await import("undici");
  const dispatcher = new Agent({
    factory(origin) {
      const proxy = proxyFor(new URL(origin));
      return proxy ? new ProxyAgent(proxy.href) : new Pool(origin);
    },
  });
  return (await fetch(url, { headers, signal, dispatcher })) as unknown as Response;
}

/** The hub tells when its limit is lifted in a RateLimit header, such as "api";r=0;t=55. */
const askedWaitMs = ({ headers }: Response) =>
  retryAfterMs(headers.get("retry-after") ?? headers.get("ratelimit")?.match(/\br=0;\s*t=(\d+)/)?.[1]);

/** A GET that waits out a busy host. `remedy` gets the HTTP status, if there was an answer at all. */
export async function fetchOk(
  url: string,
  headers: Record<string, string>,
  remedy: (status?: number) => string,
  { onEvent, signal }: RunOptions,
): Promise<Response> {
  const proxy = URL.canParse(url) ? proxyFor(new URL(url)) : undefined;
  for (let attempt = 1; ; attempt++) {
    const response = await send(url, headers, signal).catch((error) => {
      signal?.throwIfAborted();
      const route = proxy ? ` through the proxy ${proxy.host}` : "";
      throw new DocotError(`Cannot reach ${url}${route}: ${messageOf(error)}.`, remedy());
    });
    if (response.ok) return response;
    await response.body?.cancel();
    const problem = `${url} answered HTTP ${response.status}.`;
    if (!PASSING_STATUSES.includes(response.status) || attempt === RETRY_POLICY.attempts)
      throw new DocotError(problem, remedy(response.status));
    const waitMs = askedWaitMs(response);
    if (attempt === 1) onEvent?.({ type: "notice", message: `${problem} ${describeRetries(RETRY_POLICY, waitMs)}` });
    await backOff(RETRY_POLICY, attempt, waitMs, signal);
  }
}
