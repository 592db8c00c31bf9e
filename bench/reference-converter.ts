// Converts checkpoints with docot and with llama.cpp's convert_hf_to_gguf.py, and compares the files.
// It also holds docot's GGUF to the tokens and logits that Hugging Face's libraries give.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import type { RunEvent } from "../src/base/events.js";
import { download } from "../src/base/hub/snapshot.js";
import { cachePath, packageFile } from "../src/base/installation.js";
import { chatFrame } from "../src/engines/chat-frame.js";
import { openVocabulary } from "../src/engines/llama/vocabulary.js";
import { readConfig } from "../src/engines/models/convert/config.js";
import { convertCheckpoint } from "../src/engines/models/convert/convert.js";
import { QUANTS, type Quant } from "../src/engines/models/convert/quantise.js";
import { readTokenizerFiles } from "../src/engines/models/convert/tokenizer/files.js";
import { ownFrame } from "../src/engines/models/convert/tokenizer/sentencepiece.js";
import { modelFiles } from "../src/engines/models/model-files.js";
import { parseModelReference } from "../src/engines/models/reference.js";
import { FAMILIES, familyFiles } from "../test/support/checkpoint-families.js";
import { writeFiles } from "../test/support/checkpoint-files.js";
import { lastLogits, relativeError } from "../test/support/checkpoint-logits.js";
import { cloneLlamaCpp, realVocabulary } from "../test/support/checkpoint-vocabularies.js";
import { compareFiles } from "./reference-converter/compare.js";
import { reasonFor } from "./reference-converter/differences.js";

interface Checkpoint {
  name: string;
  folder: string;
  /** If given, Python fills the folder with random weights of this type. */
  dtype?: string;
  /** If given, Python loads this folder and saves it again as `folder`. */
  savedFrom?: string;
}

// Not Gemma: transformers 5 saves it without tokenizer.model, which the reference needs.
const SAVED_AGAIN = "llama-2-70b zephyr mistral-v0.3 llama-3.2 smollm3 qwen2.5 qwen3 r1-qwen olmo-3".split(" ");
const TOKENS = Array.from({ length: 200 }, (_, index) => 300 + ((index * 7919) % 30000));
const PREFILL = "Let us see.";
const LOGIT_TOLERANCE = 0.02;

const { values: flags } = parseArgs({
  options: { model: { type: "string" }, only: { type: "string" }, python: { type: "string" } },
});
/** `--only` is a pattern for the names of the tiny checkpoints. */
const isWanted = (name: string) => new RegExp(flags.only ?? "").test(name);
const work = mkdtempSync(join(tmpdir(), "docot-reference-"));
const [source, packages] = [join(work, "llama.cpp"), join(work, "packages")];
const script = packageFile("bench/reference-converter/reference.py");
const execute = (program: string, args: string[]) =>
  execFileSync(program, args, { stdio: ["ignore", "ignore", "pipe"], maxBuffer: 2 ** 26 });

function installPython() {
  const environment = cachePath("reference-converter");
  console.log(`Installing the reference converter's packages in ${environment}`);
  if (!existsSync(environment)) execute("python3", ["-m", "venv", environment]);
  const python = join(environment, "bin", "python");
  execute(python, ["-m", "pip", "install", "--quiet", "torch==2.13.0", "transformers", "sentencepiece"]);
  return python;
}

async function realVocabularies(python: string) {
  // Kept out of Python's path: transformers would use it in place of the checkpoint's own files.
  execute(python, ["-m", "pip", "install", "--quiet", "--no-deps", "--target", packages, "mistral-common"]);
  function mistral(name: string) {
    const [model, pieces] = [join(packages, "mistral_common", "data", name), join(work, "pieces.json")];
    execute(python, [script, "pieces", model, pieces]);
    return { model: readFileSync(model), pieces: JSON.parse(readFileSync(pieces, "utf8")) };
  }
  return {
    "llama-spm": await realVocabulary(source, "llama-spm"),
    "llama-bpe": await realVocabulary(source, "llama-bpe"),
    qwen2: await realVocabulary(source, "qwen2"),
    "mistral-v1": mistral("tokenizer.model.v1"),
    "mistral-v3": mistral("mistral_instruct_tokenizer_240323.model.v3"),
  };
}

async function tinyCheckpoints(python: string): Promise<Checkpoint[]> {
  const vocabularies = await realVocabularies(python);
  const made = Object.entries(FAMILIES)
    .filter(([name]) => isWanted(name))
    .map(([name, family]) => {
      const folder = join(work, name);
      mkdirSync(folder);
      writeFiles(folder, familyFiles(name, vocabularies));
      return { name, folder, dtype: "dtype" in family ? family.dtype : "BF16" };
    });
  const saved = (name: string) => ({
    name: `${name}-saved`,
    folder: join(work, `${name}-saved`),
    savedFrom: join(work, name),
  });
  return [...made, ...SAVED_AGAIN.filter(isWanted).map(saved)];
}

async function realCheckpoint(text: string): Promise<Checkpoint> {
  const reference = parseModelReference(text);
  const { folder, files, snapshot } = await modelFiles(reference, {});
  if (snapshot) await download(snapshot, files, {});
  return { name: reference.name, folder };
}

function report(line: string, isFault: boolean) {
  console.log(`  ${line}${isFault ? "  <- FAULT" : ""}`);
  if (isFault) process.exitCode = 1;
}

async function check({ name, folder, output }: Checkpoint & { output: string }, messages: string[]) {
  console.log(name);
  const ourFile = (quant: Quant) => join(work, `ours.${quant}.gguf`);
  const brief = (value: unknown) => (JSON.stringify(value) ?? "none").slice(0, 40);
  for (const quant of QUANTS) {
    const onEvent = (event: RunEvent) => event.type === "notice" && report(event.message, true);
    await convertCheckpoint(folder, quant, ourFile(quant), { onEvent });
    const parts = await compareFiles(ourFile(quant), `${output}.${quant}.gguf`);
    const counts = Object.entries(parts).map(
      ([part, { count, differing }]) => `${count - differing.length} of ${count} ${part}`,
    );
    report(`${quant}: ${counts.join(" and ")} identical`, false);
    for (const difference of [...parts.tensors.differing, ...parts.metadata.differing]) {
      const reason = reasonFor(name, difference);
      const values = `${brief(difference.ours)}, reference ${brief(difference.theirs)}`;
      if (!reason || quant === QUANTS[0]) report(`  ${difference.name}: ${reason ?? values}`, !reason);
    }
  }

  const expected = JSON.parse(readFileSync(`${output}.json`, "utf8"));
  const { vocabulary, close } = openVocabulary(ourFile("F16"));
  const [bos] = vocabulary.tokenizeText(vocabulary.template?.bos ?? "", true);
  const frame = chatFrame(vocabulary, name);
  const withoutBos = (ids: number[]) => ids.slice(ids[0] === bos ? 1 : 0).join();
  const wrong = messages.filter(
    (message, index) =>
      withoutBos(vocabulary.tokenize({ ...frame, message, prefill: PREFILL })) !== withoutBos(expected.tokens[index]),
  );
  report(
    `tokens: ${messages.length - wrong.length} of ${messages.length} prompts identical ${wrong.map(brief)}`,
    wrong.length > 0,
  );
  const error = relativeError(lastLogits(ourFile("F16"), TOKENS), expected.logits);
  report(`logits: off by at most ${error.toFixed(4)} of their standard deviation`, !(error < LOGIT_TOLERANCE));
  close();
}

try {
  const python = flags.python ?? installPython();
  cloneLlamaCpp(source);
  const checkpoints = flags.model ? [await realCheckpoint(flags.model)] : await tinyCheckpoints(python);
  const messages = (await realVocabulary(source, "llama-spm")).cases.map(({ text }) => `Q:${text}`);
  const cases = checkpoints.map((each, index) => {
    const folder = each.savedFrom ?? each.folder;
    const { before, after } = ownFrame(readTokenizerFiles(folder, readConfig(folder).vocab_size));
    const prompts = messages.map((message) => before + message + after + PREFILL);
    return { ...each, prompts, output: join(work, `reference-${index}`) };
  });
  writeFileSync(join(work, "job.json"), JSON.stringify({ source, cases, quants: QUANTS, tokens: TOKENS }));
  execute(python, [script, join(work, "job.json")]);
  for (const each of cases) await check(each, messages);
} finally {
  rmSync(work, { recursive: true });
}
