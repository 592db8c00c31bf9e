import { afterEach, expect, test, vi } from "vitest";
import { addressesOf, serverEntrySchema } from "../../../src/engines/http/entry.js";
import { nameServer } from "../../../src/engines/http/name.js";
import { startFakeServer } from "../../support/fake-server.js";

afterEach(() => void vi.unstubAllEnvs());

test.each([
  ["http://a:8000/v1", { url: ["http://a:8000/v1"] }],
  ["HTTP://A:8000", { url: ["http://a:8000/v1"] }],
  ["https://a/api/v1/#org/model@2", { url: ["https://a/api/v1"], model: "org/model@2" }],
  ["http://a/v1, http://[::1]:1/v1,http://a/v1/#m", { url: ["http://a/v1", "http://[::1]:1/v1"], model: "m" }],
  ["http://a/v1#m,http://b/v1#m", { url: ["http://a/v1", "http://b/v1"], model: "m" }],
])("%s is read", (text, entry) => {
  expect(addressesOf({ url: text })).toEqual({ urls: entry.url, model: entry.model });
  expect(serverEntrySchema.parse(entry)).toEqual(entry);
});

test.each([
  "http://me:SECRET@a/v1",
  "http://SECRET@a/v1",
  "http://me:SEC#RET@a/v1",
  "http://a/v1?key=SECRET",
  "http://a/v1#m?key=SECRET",
  "http://a/v1,SECRET",
  "ftp://a/SECRET",
  "http://a/v1#SECRET,http://b/v1#other",
])("%s is refused without being echoed", (url) => {
  expect(() => addressesOf({ url })).toThrow(/^A server's URL must (?!.*SEC)/);
  const { error } = serverEntrySchema.safeParse({ url });
  expect(error.issues).toMatchObject([{ path: ["url"] }]);
  expect(error.message).not.toContain("SEC");
});

test.each([{ key: "k" }, { keyEnv: "hf_abc" }, { profile: "tgi" }, { concurrency: 0 }, { timeout: 0 }, { url: [] }])(
  "an entry with %j is refused",
  (fields) => expect(serverEntrySchema.safeParse({ url: "http://a/v1", ...fields }).success).toBe(false),
);

test("a name and a source hold no address, and the server is asked only if it must be", async () => {
  const server = await startFakeServer({ models: ["/models/tiny-Q8_0.gguf"] });
  const asked = await nameServer({ url: server.url });
  expect(asked).toEqual({ name: "tiny-Q8_0", source: "server:/models/tiny-Q8_0.gguf" });

  await server.kill();
  expect(await nameServer({ url: `${server.url}#/models/tiny-Q8_0.gguf` })).toEqual(asked);
  expect(await nameServer({ url: server.url, model: "m", name: "sft" })).toEqual({
    name: "sft",
    source: "server:m as sft",
  });
  vi.stubEnv("DOCOT_API_KEY", "sk-SECRET-1");
  await expect(nameServer({ url: `${server.url}#sk-SECRET-1` })).rejects.toThrow(/URL holds the API key(?!.*SECRET)/);
});
