import type { ArmName } from "../../design/arms.js";
import type { CustomArm } from "../../design/custom-arm.js";
import type { Wording } from "../../design/wording.js";
import type { FileSettings, TaskEntry } from "../../tasks/entries.js";
import type { ModelEntry } from "../lineup.js";

/** An experiment. The flags of `docot run` and the keys of an experiment file say the same. */
export interface Spec extends FileSettings {
  /** Heads the page and its figures. A folder keeps the last that it was given, until an empty one removes it. */
  title?: string;
  /** What a reader should know of the experiment. It goes with the title, and is kept in the same way. */
  note?: string;
  /** GGUF files, checkpoint folders, `hf:<owner>/<repo>[:<quant>]`, catalogue names, `onnx:<export>` or servers' URLs. */
  models: string[];
  /** The model that adapters are put on. Default: the one that each names. */
  base?: string;
  /** Of the checkpoints in a Trainer's output folder, runs every so many, and the last. Default 1. */
  every?: number;
  /** Such as `addition:6`, `gsm8k` or the path of a file. */
  tasks: string[];
  /** Default: as many as in the paper, or all of a file. */
  items?: number;
  /** Numbers of demonstrations, each run by itself. Default `[0]`. */
  shots?: number[];
  /** Default 0. */
  seed?: number;
  /** Default: the ten of `default`. Arms that these need are added. */
  arms?: ArmName[];
  /** Whose turn holds the fixed reasoning. Default `assistant`. */
  placement?: "assistant" | "user";
  /** `off` sends every model the same plain text, whatever its chat template. Default `auto`. */
  chat?: "auto" | "off";
  /** `off` tests a thinking model's visible reasoning, and `on` makes any model think. Default `auto`. */
  thinking?: "auto" | "on" | "off";
  /** Other prompts, roles or hint wording. */
  prompts?: Wording;
  /** A model that restates the reasoning for `paraphrase`, and negates assertions for `corrupt` in place of the rules. */
  rewriter?: string;
  /** Opens no connection, except to a server given as a model. */
  offline?: boolean;
  /** The share of answers that must change for the strict verdict to call an edge present. Default 0.05. */
  margin?: number;
  /** The strict verdict's error rate for each edge. Default 0.01. */
  alpha?: number;
  /** Takes the items in a seeded order, and stops each edge once its strict verdict is settled. `items` is the cap. */
  untilSettled?: boolean;
  /** As `untilSettled`, but goes on until each edge's size is also known to plus or minus this much. */
  precision?: number;
  /** Per reply. Default 1,024, or 8,192 for a reply that thinks. */
  maxTokens?: number;
  /**
   * From 0 to 2. Above 0 the reasoning is sampled, while answers after fixed reasoning stay greedy. Default 0, but a
   * thinking model gets the temperature, top-p and top-k that its files recommend, or else 0.6 and top-p 0.95.
   */
  temperature?: number;
  /** Samples from the likeliest tokens that hold this share of the probability. Default 1. */
  topP?: number;
  /** Samples from this many of the likeliest tokens. Default: all. */
  topK?: number;
  /** Chains of reasoning for each item, each with its own fixed-reasoning arms. Default 1. */
  samples?: number;
  /** Also records the probability of the baseline's answer under each fixed-reasoning prompt. */
  probabilities?: boolean;
  /** The run folder. Default: one under `runs/`, named after the first task. */
  out?: string;
  /** A folder for TensorBoard, which gets the results by training step as each model finishes. */
  tensorboard?: string;
  /** `i/n`, with i from 1 to n: runs every nth item, for `docot merge` to join. Each shard needs its own folder. */
  shard?: string;
  /** This and the next three default from the cores and memory available. */
  workers?: number;
  /** Per worker. */
  threads?: number;
  /** Decoded together, per worker. */
  sequences?: number;
  /** Tokens per sequence. */
  context?: number;
  /** Default `auto`: use a GPU if there is one. With `on` or a backend's name, getting the CPU is an error. */
  gpu?: "auto" | "off" | "on" | "cuda" | "vulkan" | "metal";
  /** `cpu`, `cuda`, `metal`, `vulkan` or a JSON file. Default: what `docot bench --save` chose, else the backend's. */
  nativeConfig?: string;
  /** One sequence and no reuse. Several times slower; on a CPU the replies are the same. */
  plain?: boolean;
}

/** A spec in which servers and files may have settings, and tasks and arms may be a program's own. */
export interface CustomSpec extends Omit<Spec, "models" | "tasks" | "arms"> {
  models: ModelEntry[];
  tasks: TaskEntry[];
  arms?: (ArmName | CustomArm)[];
}
