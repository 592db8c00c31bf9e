import { expect, test } from "vitest";
import { openLibrary } from "../../../src/engines/llama/binding/library.js";
import { checkLayout } from "../../../src/engines/llama/binding/structs.js";

test("a struct whose fields have moved is refused by name", () => {
  const defaults = openLibrary("cpu").llama_context_default_params();
  expect(() => checkLayout("llama_context_params", { ...defaults, n_ubatch: defaults.n_batch })).toThrow(
    "not the version that docot was written for (llama_context_params.n_ubatch is 2048, not 512)",
  );
});
