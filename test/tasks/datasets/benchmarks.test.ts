import { expect, onTestFinished, test, vi } from "vitest";
import { BENCHMARKS } from "../../../src/tasks/datasets/benchmarks.js";
import { pull } from "../../../src/tools/pull.js";
import { listTasks } from "../../../src/tools/task-preview.js";
import { useEmptyCache } from "../../support/folders.js";
import { COMMIT, digest, serveHub } from "../../support/hub-server.js";
import { jsonLines, load, rightOptions } from "../../support/items.js";

/** Pins a benchmark to a file of the test's own, on a mock hub. */
function serveAs(name, content, options = {}) {
  const [pinned, bytes] = [BENCHMARKS[name], Buffer.from(content)];
  const file = { ...pinned.files[0], bytes: bytes.length, sha256: digest("sha256", bytes) };
  BENCHMARKS[name] = { ...pinned, repository: "owner/repo", commit: COMMIT, files: [file] };
  onTestFinished(() => void Object.assign(BENCHMARKS, { [name]: pinned }));
  return serveHub({ [file.path]: bytes }, options);
}

test("a gated benchmark is fetched with the user's token, shown with its licence, and kept", async () => {
  const requests = await serveAs(
    "gpqa-diamond",
    "Question,Correct Answer,Incorrect Answer 1,Record ID,Subdomain\nq,x,y,r1,Optics",
    { token: "t" },
  );
  await expect(load("gpqa-diamond")).rejects.toThrow("HF_TOKEN");
  vi.stubEnv("HF_TOKEN", "t");
  const { items, said } = await load("gpqa-diamond");
  expect([items[0].id, items[0].columns, rightOptions(items)]).toEqual(["r1", { Subdomain: "Optics" }, ["x"]]);
  expect(said).toContain("CC BY 4.0");
  requests.length = 0;
  await pull("gpqa-diamond", undefined, {});
  expect(requests).toEqual([]);
  expect(listTasks().find(({ name }) => name === "gpqa-diamond").present).toBe(true);
});

test("a benchmark's bad rows are left out and named, and a user's flags do not reach it", async () => {
  const rows = [1, 7].map((answer) => ({ question: "q", subject: "s", choices: ["1", "0"], answer }));
  await serveAs("mmlu", jsonLines(rows));
  const { items, said } = await load("mmlu", { answers: "text" });
  expect(items).toEqual([{ id: "1", question: "q", options: ["1", "0"], answer: "B", columns: { subject: "s" } }]);
  expect(said).toContain("left out 1 of 2 rows");
});

test("BBH has 27 tasks, and a misspelt one is refused", async () => {
  useEmptyCache();
  expect(listTasks().filter(({ name }) => name.startsWith("bbh:"))).toHaveLength(27);
  await expect(load("bbh:snark")).rejects.toThrow('Did you mean "bbh:snarks"');
});
