import { DocotError } from "./errors.js";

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
