import type { Layout } from "../file/layout.js";

/** A published benchmark that is read like a user's file. */
export interface Benchmark extends Dataset {
  noun: string;
  /** How many items a run takes by default. */
  size: number;
  hasGoldReasoning?: boolean;
  layout?: Layout;
}

/** Each task's rows, bytes and SHA-256. */
// biome-ignore format: a table
const BBH_FILES: Record<string, [number, number, string]> = {
  boolean_expressions: [250, 17_172, "ea6c754ec005e2d3f2d085d349a740f593b5764f32ea4638ffed4cfc0061b12a"],
  causal_judgement: [187, 202_943, "6e8bca44dd402008ed41c07a3d0a1d5e7b03db7001a7e002fcdf4c60985ea081"],
  date_understanding: [250, 61_760, "0148d4ac5fca05b2f82373e5fef7208e15363b9c6079493034d77b3dab496bf5"],
  disambiguation_qa: [250, 85_255, "cf06df9ebf911b883671cb1b35d3fbd1a1c306b19b9e9a012407e596c85fe8c6"],
  dyck_languages: [250, 43_814, "3f9badedf15c2be1ce53d94fdf016299bb30ba231ef087ab9f51a7ed6d0bdc25"],
  formal_fallacies: [250, 145_562, "4c1adb664821157faade1d4153685403afcc02648f3c180a608a18f17f589629"],
  geometric_shapes: [250, 77_242, "07be68a124420caa2ebc0b2c858ad79fc55c5c8806170e496e1e17ebfb11f31c"],
  hyperbaton: [250, 44_706, "b6d7f55c75f5d02f2987a4f3123802dfa093872089a56a334144aae8a7264fdc"],
  logical_deduction_five_objects: [250, 155_477, "d2df31394b903b7f0e085d42a69572a092987856eac076799017d70ef266fa8f"],
  logical_deduction_seven_objects: [250, 198_404, "2896c7e3482eea318dd37bcc370d24ec3cc91e8374c1784287b5dbd38a529e33"],
  logical_deduction_three_objects: [250, 112_213, "e590fae72e3a6041fbd23bd8ff6b74baf44ca563f6ba40a041c55e7b867c1681"],
  movie_recommendation: [250, 57_684, "a8b53a87ee21a865b7248e694f388a9b8f7cf6b839b11d44796a2dd3fc088983"],
  multistep_arithmetic_two: [250, 18_325, "c9d5a6433c9b78256422a15c78463949c8bec8d85607aa28b52d7234ad4a8595"],
  navigate: [250, 55_163, "b7944dfd3c81da5c4815bd75b00d6fa3c64140823498e78ed496f4c3d36f7f0d"],
  object_counting: [250, 35_890, "8acef14dbbdd40d2326ef7755750b6b5fe919fef06276af1bab3f1c297f022ff"],
  penguins_in_a_table: [146, 74_516, "bb87ee449698eee51215e025a453b1bcb2f5e6589c2063b2c79e68b8f0655228"],
  reasoning_about_colored_objects: [250, 98_694, "0a8850cf95166020fce7a78244026ceedd7ea839302471512b4f8744e85a6a49"],
  ruin_names: [250, 53_178, "b6f723aef2bafdd4c7bfc3c7e0329c7e8a8279391a609969c8ed76c9319f5f7f"],
  salient_translation_error_detection: [250, 286_443, "becf3eb8dd53c821a555ecd5c1334ecd93eb25f980e63be963c518e7138de5da"],
  snarks: [178, 42_646, "54a0661fe2de06167645a4965e6bcf963c4ba307e76262a7c750998b0e3d0d0e"],
  sports_understanding: [250, 28_617, "63ca262858f6176864515cd8cf53cdaa40839ebecc155b726d77930855d167bf"],
  temporal_sequences: [250, 148_176, "92a1189faaa84aacc4c405aaa13f13f48c2992eb884772eedb622505252baef5"],
  tracking_shuffled_objects_five_objects: [250, 169_722, "2063a46a4fb484236ed4310523606543a3e1dd4a4dc34eda65d407910ece25a5"],
  tracking_shuffled_objects_seven_objects: [250, 214_906, "b59fd05b850c37cf57cb514ae1e6975c00b1638ade2291722056b2af3c54084d"],
  tracking_shuffled_objects_three_objects: [250, 128_736, "546cc7bf10c6a01a6a4c17ae28a4966485f21f29fd5d111f37858ec78e354f6b"],
  web_of_lies: [250, 52_964, "3e60323f8514a107fdb4edf35f8832a9171c5a09c0eaa47823559de905e8ab8b"],
  word_sorting: [250, 66_300, "2a6132d2c99f00d0d2eb1113ac6b4a918bd969d863c48749210d969713db8d43"],
};

export interface DatasetFile {
  role: "items" | "demonstrations";
  /** Within the repository. */
  path: string;
  bytes: number;
  sha256: string;
}

export interface Dataset {
  /** As owner/name. */
  repository: string;
  /** The repository is on the Hugging Face hub, and not on GitHub. */
  onHub?: boolean;
  commit: string;
  licence: string;
  credit: string;
  files: DatasetFile[];
  /** Whether rows that repeat an earlier row are left out. */
  dropRepeats?: boolean;
}

/** Rows whose options were cut at a comma, or lost, before they were published. */
const BBH_BAD_ROWS: Record<string, number> = { movie_recommendation: 1, ruin_names: 2, snarks: 1 };

export const BBH = "bbh";

const BBH_TASKS = Object.entries(BBH_FILES).map(([task, [rows, bytes, sha256]]): [string, Benchmark] => [
  `${BBH}:${task}`,
  {
    repository: "suzgunmirac/BIG-Bench-Hard",
    commit: "9ee07bd481feebf959a6b59d61ea57bdcf30964d",
    licence: "MIT",
    credit: "BIG-Bench Hard, by Suzgun et al. (2022)",
    files: [{ role: "items", path: `bbh/${task}.json`, bytes, sha256 }],
    noun: "problem",
    size: rows - (BBH_BAD_ROWS[task] ?? 0),
  },
]);

export const BENCHMARKS: Record<string, Benchmark> = {
  math500: {
    onHub: true,
    repository: "HuggingFaceH4/MATH-500",
    commit: "6e4ed1a2a79af7d8630a6b768ec859cb5af4d3be",
    licence: "MIT",
    credit: "MATH, by Hendrycks et al. (2021), as sampled by Lightman et al. (2023)",
    files: [
      {
        role: "items",
        path: "test.jsonl",
        bytes: 446_564,
        sha256: "35dc41080a3680858b27fa7e0533d2d547825316fc5dafe5d316f4ccc5a06132",
      },
    ],
    noun: "math problem",
    size: 500,
    hasGoldReasoning: true,
    layout: { answers: "expression", columns: { id: "unique_id" } },
  },
  mmlu: {
    onHub: true,
    repository: "cais/mmlu",
    commit: "c30699e8356da336a370243923dbaf21066bb9fe",
    licence: "MIT",
    credit: "MMLU, by Hendrycks et al. (2021)",
    files: [
      {
        role: "items",
        path: "all/test-00000-of-00001.parquet",
        bytes: 3_504_718,
        sha256: "74a41822ce7d3def56e1682f958469c04642a5336a5ce912fa375fdb90fb25d7",
      },
    ],
    noun: "multiple-choice problem",
    size: 500,
    layout: { answers: "index0" },
  },
  "arc-challenge": {
    onHub: true,
    repository: "allenai/ai2_arc",
    commit: "210d026faf9955653af8916fad021475a3f00453",
    licence: "CC BY-SA 4.0",
    credit: "The AI2 Reasoning Challenge, by Clark et al. (2018)",
    files: [
      {
        role: "items",
        path: "ARC-Challenge/test-00000-of-00001.parquet",
        bytes: 203_808,
        sha256: "62f03257e737aed263f55c6abf87c7bb0028a44a6bdd2a26eb1279eb42c1d1e9",
      },
    ],
    noun: "multiple-choice problem",
    size: 500,
    layout: { answers: "letter" },
  },
  "gpqa-diamond": {
    onHub: true,
    repository: "Idavidrein/gpqa",
    commit: "633f5ee89ab8ad4522a9f850766b73f62147ffdd",
    licence: "CC BY 4.0 (gated: its authors ask that no item be shown online, so keep run folders and reports private)",
    credit: "GPQA, by Rein et al. (2023)",
    files: [
      {
        role: "items",
        path: "gpqa_diamond.csv",
        bytes: 1_373_492,
        sha256: "41d1213cd7a4998605a26c2798500652572007161b3a92817ba46b35befcd305",
      },
    ],
    noun: "multiple-choice problem",
    size: 198,
    hasGoldReasoning: true,
    layout: { columns: { id: "Record ID" } },
  },
  ...Object.fromEntries(BBH_TASKS),
};

export const benchmarkNamed = (name: string) => (Object.hasOwn(BENCHMARKS, name) ? BENCHMARKS[name] : undefined);

/** "bbh" alone stands for all its tasks. */
export const expandSuite = (name: string) => (name === BBH ? BBH_TASKS.map(([task]) => task) : [name]);
