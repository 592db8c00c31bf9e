import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { withoutFolders } from "../../../src/base/private-paths.js";
import { ApiKey } from "../../../src/engines/http/api-key.js";
import { readTrials } from "../../../src/index.js";
import { saveRunPage } from "../../../src/report/save-run-page.js";
import { startFakeServer } from "../../support/fake-server.js";
import { temporaryFolder } from "../../support/folders.js";
import { runScripted } from "../../support/scripted.js";
import { openServed, servedModel } from "../../support/served.js";

const KEY = "sk-Made/Up+Key&0123456789=";
const key = new ApiKey("KEY", KEY);
const each = (spell) => KEY.replace(/./g, (character) => spell(character.charCodeAt(0)));

test.each([
  KEY.replaceAll("/", "\\/"),
  KEY.replaceAll("/", "\\\\\\/"),
  each((code) => `\\u00${code.toString(16)}`),
  each((code) => `\\x${code.toString(16)}`),
  each((code) => `&#${code};`),
  encodeURIComponent(KEY).toLowerCase(),
  encodeURIComponent(encodeURIComponent(KEY)),
  KEY.replace("&", "&amp;").replace("/", "&#x2F;").replace("+", "&plus;"),
  KEY.toUpperCase(),
  Buffer.from(KEY).toString("hex"),
])("%s is the key", (spelt) => {
  expect([key.isIn(`a ${spelt} b`), key.hide(`a ${spelt} b`)]).toEqual([true, "a *** b"]);
});

test("so is its Base64 at any offset, and a message loses a long piece of it too", () => {
  for (const before of ["", "Bearer ", "a:"]) {
    const spelt = Buffer.from(before + KEY).toString("base64url");
    expect([key.isIn(spelt), key.hide(spelt)]).toEqual([true, expect.stringMatching(/^.{0,10}\*\*\*.?$/)]);
  }
  expect([key.isIn(KEY.slice(0, 15)), key.hide(`${KEY.slice(0, 15)}...`)]).toEqual([false, "***..."]);
  expect(key.hide("100%25 of C:\\x41")).toBe("100%25 of C:\\x41");
});

test.each([
  ['File "/home/Jo Smith/venv/serve.py", line 3', 'File "…/serve.py", line 3'],
  ["no C:\\Users\\jo\\m.gguf or path=/srv/jo/m", "no …/m.gguf or path=…/m"],
  ['{"detail":"\\/home\\/jo\\/m at file:///home/jo/m"}', '{"detail":"\\…/m at file://…/m"}'],
  ["POST /v1/chat/completions at http://gpu:8000/v1/x for org/model, 1/2/3"],
])("a report shows %s without its folders", (message, shown = message) => {
  expect(withoutFolders(message)).toBe(shown);
});

test("a key that the server echoes reaches no run folder or notice, and its paths reach no report", async () => {
  vi.stubEnv("DOCOT_API_KEY", KEY);
  const escaped = KEY.replaceAll("/", "\\/");
  const faults = [
    { status: 400, message: `${"x".repeat(290)} ${KEY}` },
    () => [{ error: { message: `bad ${escaped} in /home/jo/serve.py`, code: 400 } }],
    () => [...escaped].map((text) => ({ choices: [{ text, finish_reason: "stop" }] })),
    ...Array(4).fill({ status: 500, message: `down, ${encodeURIComponent(KEY)}` }),
  ];
  const server = await startFakeServer({
    key: KEY,
    fault: () => (server.requests.length > 0 && faults.shift()) || undefined,
  });
  const notices = [];
  const options = { onEvent: ({ message }) => notices.push(message) };
  const out = temporaryFolder();
  const model = await servedModel({ url: server.url, concurrency: 1 }, options);
  await runScripted([model], { out, arms: ["direct"] }, options);
  const { report } = await saveRunPage(out);

  const written = [...notices, ...readdirSync(out).map((file) => readFileSync(join(out, file), "utf8"))].join();
  for (const said of ["x ***", "bad ***", "down, ***", "holds the API key"]) expect(written).toContain(said);
  expect(written).not.toContain("sk-Made");
  const shared = [readFileSync(join(out, "report.html"), "utf8"), JSON.stringify([report, [...readTrials(out)]])];
  for (const text of shared) expect([text.includes("…/serve.py"), text.includes("/home/jo")]).toEqual([true, false]);

  server.settings.version = escaped;
  await expect(openServed({ url: server.url })).rejects.toThrow(/describes itself with the API key/);
});
