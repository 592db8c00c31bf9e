import { expect, test } from "vitest";
import { modelFiles } from "../../../src/engines/models/model-files.js";
import { parseModelReference } from "../../../src/engines/models/reference.js";
import { COMMIT, serveHub } from "../../support/hub-server.js";

const CONVERTED = "d".repeat(40);
const entry = (path, oid = "1") => ({ type: "file", path, size: 1, oid });

async function serveBinOnly({ author = "SFconvertbot", convertedFrom = "1" } = {}) {
  const answers = {
    discussions: { discussions: [{ num: 7, isPullRequest: true, author: { name: author } }] },
    "revision/refs%2Fpr%2F7": { sha: CONVERTED },
    [`tree/${COMMIT}`]: [entry("config.json"), entry("pytorch_model.bin"), entry("README.md", "2")],
    [`tree/${CONVERTED}`]: [
      entry("config.json"),
      entry("pytorch_model.bin", convertedFrom),
      entry("model.safetensors"),
    ],
  };
  const intercept = (response, url) => {
    const answer = answers[url.replace("/api/models/owner/repo/", "")];
    return answer && response.end(JSON.stringify(answer));
  };
  await serveHub({}, { intercept });
}
const filesOf = (options = {}) => modelFiles(parseModelReference("hf:owner/repo"), options);

test("a repository with only .bin weights is taken at the hub's conversion, later offline too", async () => {
  await serveBinOnly();
  const expected = { files: ["config.json", "model.safetensors"], snapshot: { commit: CONVERTED } };
  expect(await filesOf()).toMatchObject(expected);
  expect(await filesOf({ offline: true })).toMatchObject(expected);
});

test.each([{ author: "another" }, { convertedFrom: "earlier weights" }])(
  "a conversion with %j is not used",
  async (how) => {
    await serveBinOnly(how);
    await expect(filesOf()).rejects.toThrow('AutoModelForCausalLM.from_pretrained("owner/repo", torch_dtype="auto")');
  },
);
