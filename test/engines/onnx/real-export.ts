import { variableOrSkip } from "../../support/environment.js";

export const realExport = (skip) =>
  variableOrSkip(skip, "DOCOT_TEST_ONNX", "the folder that .ci/onnx-export FOLDER makes");
