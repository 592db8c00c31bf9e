import { terminalSafe } from "../../base/terminal-safe.js";
import type { BackendCheck } from "../../engines/llama/describe-backend.js";
import type { ModelListing } from "../../engines/models/listing.js";
import type { checkup } from "../../tools/doctor.js";
import { gigabytes, paragraphs, tableLines, wrap } from "../format.js";

const yesOrNo = (holds: boolean) => (holds ? "yes" : "no");

export function modelsText(models: ModelListing[], freeMemory: number): string {
  const rows = models.map(({ name, family, stage, licence, gated, bytes, present, fits, tested }) => [
    name,
    family ?? "",
    stage,
    licence + (gated ? " (gated)" : ""),
    gigabytes(bytes),
    ...[present, fits, tested].map(yesOrNo),
  ]);
  return paragraphs(
    tableLines([["model", "family", "stage", "licence", "size", "present", "fits", "tested"], ...rows], 4),
    [
      wrap(
        `Sizes are in Q8_0, and ${gigabytes(freeMemory)} of memory is free. A family's name runs all its stages. Gated models need HF_TOKEN or "hf auth login". Tested: docot has been run on these very weights.`,
      ),
    ],
  );
}

function backendText(check: BackendCheck): string {
  if (!check.works) return `not used. ${check.reason}`;
  const build = check.fallback ? ", with the build for CUDA 12" : "";
  return `works: a test kernel ran on ${check.gpus.join(", ") || "the processor"}${build}`;
}

export function checkupText(facts: Awaited<ReturnType<typeof checkup>>): string {
  const { llama, cache, kernels } = facts;
  const kernelsUsed = kernels?.inUse === "llama.cpp" ? "llama.cpp's" : `docot's own, for ${kernels?.inUse}`;
  const gpus =
    "error" in llama || llama.gpus.length === 0
      ? "none in use"
      : `${llama.gpus.join(", ")}, ${gigabytes(llama.freeGpuMemory)} free`;
  const lines = {
    docot: `${facts.docot} on Node ${facts.node}, ${facts.platform}`,
    "llama.cpp": "error" in llama ? llama.error : llama.version,
    backend: "error" in llama ? "none" : llama.backend,
    ...Object.fromEntries(facts.backends.map((check) => [`  ${check.backend}`, backendText(check)])),
    GPU: gpus,
    cores: `${facts.cores} (${facts.cpu})`,
    ...(kernels && { kernels: `${kernelsUsed}, on the CPU. ${kernels.problem ?? "They agree with llama.cpp's."}` }),
    memory: `${gigabytes(facts.freeMemoryBytes)} free of ${gigabytes(facts.memoryBytes)}`,
    ONNX: facts.onnxInstalled ? "installed" : "not installed; see docs/engines.md",
    cache: `${cache.path}, ${cache.exists ? gigabytes(cache.bytes) : "not made yet"}`,
    network: `${facts.offline ? "off (HF_HUB_OFFLINE)" : "used for what the cache lacks"}; ${facts.hubTokenSet ? "a" : "no"} Hugging Face token is set`,
  };
  return Object.entries(lines)
    .map(
      ([name, text]) => name.padEnd(11) + terminalSafe(text).replace(/(?=.{86})(.{1,85}) /g, `$1\n${" ".repeat(11)}`),
    )
    .join("\n");
}
