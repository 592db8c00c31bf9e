import { DocotError } from "../../base/errors.js";
import { didYouMean } from "../../base/nearest.js";
import { BBH, BENCHMARKS, benchmarkNamed, type Dataset } from "./benchmarks.js";

export type DatasetName = "gsm8k" | "proofwriter" | "folio" | "logiqa";

/** Those of the paper. */
export const DATASETS: Record<DatasetName, Dataset> = {
  gsm8k: {
    repository: "openai/grade-school-math",
    commit: "3101c7d5072418e28b9008a6636bde82a006892c",
    licence: "MIT",
    credit: "GSM8K, by Cobbe et al. (2021), OpenAI",
    files: [
      {
        role: "items",
        path: "grade_school_math/data/test.jsonl",
        bytes: 749_738,
        sha256: "3730d312f6e3440559ace48831e51066acaca737f6eabec99bccb9e4b3c39d14",
      },
      {
        role: "demonstrations",
        path: "grade_school_math/data/train.jsonl",
        bytes: 4_166_206,
        sha256: "17f347dc51477c50d4efb83959dbb7c56297aba886e5544ee2aaed3024813465",
      },
    ],
  },
  proofwriter: {
    repository: "teacherpeterpan/Logic-LLM",
    commit: "d29f1e5e7203e8826cb9c41ba3003e43dc0b9d34",
    licence: "CC BY (the data), MIT (the repository)",
    credit: "ProofWriter, by Tafjord et al. (2021), AllenAI, as sampled for Logic-LM by Pan et al. (2023)",
    files: [
      {
        role: "items",
        path: "data/ProofWriter/dev.json",
        bytes: 541_784,
        sha256: "e792b54981065c91d4aecc908be17ce9a730f2327548e6fa36717ef01e472240",
      },
    ],
  },
  folio: {
    repository: "Yale-LILY/FOLIO",
    commit: "5d7bb84c7edab3fb358e057d2807f19cf5cf5e2d",
    licence: "CC BY-SA 4.0",
    credit: "FOLIO, by Han et al. (2022)",
    files: [
      {
        role: "items",
        path: "data/v0.0/folio-validation.jsonl",
        bytes: 173_456,
        sha256: "6922c988ef10987bd6545568ee8e63e897af80994591fa20539767da58f8e3d1",
      },
    ],
  },
  logiqa: {
    repository: "csitfun/LogiQA2.0",
    commit: "955e1d3df6c59d9bfb44d9913da1e1a27ec14e18",
    licence: "CC BY-NC-SA 4.0 (no commercial use)",
    credit: "LogiQA 2.0, by Liu et al. (2023)",
    files: [
      {
        role: "items",
        path: "logiqa/DATA/LOGIQA/test.txt",
        bytes: 1_740_565,
        sha256: "71940b37ae0184b677c253a148d57ad4e75d6113447b1563c2ca82483e4e4f8d",
      },
    ],
    dropRepeats: true,
  },
};

export const isPaperDataset = (name: string): name is DatasetName => Object.hasOwn(DATASETS, name);
export const isDatasetName = (name: string) =>
  isPaperDataset(name) || name.split(":")[0] === BBH || Object.hasOwn(BENCHMARKS, name);

/** With one name for all of BBH. */
export const DATASET_NAMES = [
  ...new Set(Object.keys({ ...DATASETS, ...BENCHMARKS }).map((name) => name.replace(/:.*/, ""))),
];

export const addressOf = ({ onHub, repository }: Dataset) =>
  `${onHub ? "huggingface.co/datasets" : "github.com"}/${repository}`;

export function datasetNamed(name: string): Dataset {
  const dataset = isPaperDataset(name) ? DATASETS[name] : benchmarkNamed(name);
  if (dataset) return dataset;
  const known = name.startsWith(`${BBH}:`) ? Object.keys(BENCHMARKS).filter((one) => one.includes(":")) : DATASET_NAMES;
  throw new DocotError(
    `There is no data set "${name}".`,
    `${didYouMean(name, known)}Choose one of: ${known.join(", ")}.`,
  );
}
