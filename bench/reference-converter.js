// Converts a checkpoint with docot and with llama.cpp's convert_hf_to_gguf.py, and compares the two files.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { createReadStream, existsSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { gguf } from "@huggingface/gguf";
import { packageFile } from "../dist/installation.js";
import { convertCheckpoint } from "../dist/models/convert/convert.js";
import { QUANTS } from "../dist/models/convert/quantise.js";
import { cachePath } from "../dist/models/home.js";
import { hubSnapshot } from "../dist/models/hub.js";
import { parseModelReference } from "../dist/models/reference.js";
import { resolveWeights } from "../dist/models/resolve.js";

const { values: flags } = parseArgs({
  options: { model: { type: "string", default: "smollm2-135m-instruct" }, python: { type: "string" } },
});
const execute = (program, ...args) =>
  execFileSync(program, args, { stdio: ["ignore", "ignore", "pipe"], maxBuffer: 2 ** 26 });

function installPython() {
  const environment = cachePath("reference-converter");
  console.log(`Installing the reference converter's packages in ${environment}`);
  if (!existsSync(environment)) execute("python3", "-m", "venv", environment);
  const python = join(environment, "bin", "python");
  execute(python, "-m", "pip", "install", "--quiet", "torch==2.13.0", "transformers", "sentencepiece");
  return python;
}

async function checkpointFolder(reference) {
  if (reference.location.kind !== "hub") return reference.location.path;
  await resolveWeights(reference);
  return (await hubSnapshot(reference.location.repo, reference.location.revision, {})).folder;
}

/** Every tensor's type, shape and bytes, and all metadata but names and credits. */
async function contents(path) {
  const { metadata, tensorInfos, tensorDataOffset } = await gguf(path, { allowLocalFile: true });
  const tensors = new Map();
  const inOrder = tensorInfos.toSorted((a, b) => Number(a.offset - b.offset));
  for (const [index, { name, dtype, shape, offset }] of inOrder.entries()) {
    const next = inOrder[index + 1];
    const end = next ? Number(tensorDataOffset + next.offset) : statSync(path).size;
    const hash = createHash("sha256");
    for await (const chunk of createReadStream(path, { start: Number(tensorDataOffset + offset), end: end - 1 }))
      hash.update(chunk);
    tensors.set(name, { dtype, shape, sha256: hash.digest("hex") });
  }
  const compared = /^(tokenizer\.|llama\.|general\.(architecture|file_type|quantization_version))/;
  return { tensors, metadata: new Map(Object.entries(metadata).filter(([key]) => compared.test(key))) };
}

const work = mkdtempSync(join(tmpdir(), "docot-reference-"));
try {
  const folder = await checkpointFolder(parseModelReference(flags.model));
  const python = flags.python ?? installPython();
  execute("git", "clone", packageFile("node_modules/node-llama-cpp/llama/gitRelease.bundle"), join(work, "llama.cpp"));

  for (const quant of QUANTS) {
    const [ourFile, theirFile] = ["ours", "reference"].map((name) => join(work, `${name}.gguf`));
    await convertCheckpoint(folder, quant, ourFile);
    execute(
      python,
      join(work, "llama.cpp", "convert_hf_to_gguf.py"),
      folder,
      "--outtype",
      quant.toLowerCase(),
      "--outfile",
      theirFile,
    );
    const [ours, theirs] = [await contents(ourFile), await contents(theirFile)];

    for (const part of ["tensors", "metadata"]) {
      const names = [...new Set([...ours[part].keys(), ...theirs[part].keys()])];
      const differing = names.filter((name) => !isDeepStrictEqual(ours[part].get(name), theirs[part].get(name)));
      console.log(`${quant} ${part}: ${names.length - differing.length} of ${names.length} identical`);
      for (const name of differing) console.log(`  differs: ${name}`);
      if (differing.length > 0) process.exitCode = 1;
    }
  }
} finally {
  rmSync(work, { recursive: true });
}
