/** The export that `.ci/onnx-export` makes. A test that needs it is skipped without it. */
export function realExport(skip) {
  const folder = process.env.DOCOT_TEST_ONNX;
  if (!folder) {
    console.warn("Skipped: run .ci/onnx-export FOLDER, and set DOCOT_TEST_ONNX to that folder.");
    skip("DOCOT_TEST_ONNX is not set");
  }
  return folder;
}
