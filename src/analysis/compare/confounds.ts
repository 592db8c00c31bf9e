import { fingerprint } from "../../base/compact-map.js";
import { digest } from "../../base/digest.js";
import { ARMS, type Arm, COT, DEFAULT_ARMS } from "../../design/arms.js";
import { chatFrame } from "../../engines/chat-frame.js";
import { samplingOf } from "../../store/fixed-settings.js";
import type { Condition } from "../observations.js";
import { type Entry, modelEntryOf } from "./entries.js";

export interface Confound {
  code:
    | "prompts"
    | "placement"
    | "quantisation"
    | "chat-template"
    | "thinking"
    | "rewriter"
    | "seed"
    | "sampling"
    | "max-tokens"
    | "engine"
    | "not-recorded";
  message: string;
}

/** The default arms whose prompts hold nothing that a model wrote, `cot` first. */
const FIXED_PROMPT_ARMS = [...new Set([COT, ...ARMS])].filter(
  (arm) => DEFAULT_ARMS.some((name) => name === arm.name) && !arm.from,
);

function frameOf(entry: Entry) {
  const model = modelEntryOf(entry);
  return model && chatFrame(model, model.name, entry.run.manifest.spec);
}

function specValue({ run: { manifest } }: Entry, key: "seed" | "maxTokens" | "placement"): string | undefined {
  return manifest.imported?.unknown.includes(key) ? undefined : String(manifest.spec[key]);
}

/** Each gives nothing where the run did not record it. */
const SETTINGS: { code: Confound["code"]; noun: string; remedy?: string; of(entry: Entry): string | undefined }[] = [
  {
    code: "chat-template",
    noun: "chat template",
    remedy: " --chat off sends every checkpoint the same plain text.",
    of(entry) {
      const frame = frameOf(entry);
      return frame && (frame.chat ? `template ${digest(JSON.stringify(frame)).slice(0, 6)}` : "plain text");
    },
  },
  {
    code: "placement",
    noun: "placement",
    // Plain text has no turns, so the reasoning is always continued.
    of: (entry) => (frameOf(entry)?.chat === false ? "assistant" : specValue(entry, "placement")),
  },
  {
    code: "thinking",
    noun: "reasoning under test",
    of(entry) {
      const own = modelEntryOf(entry) && (modelEntryOf(entry)?.thinking ? "the think block" : "the visible text");
      return entry.report.givenChains ? `given chains in ${own ?? "the prompt"}` : own;
    },
  },
  { code: "quantisation", noun: "quantisation", of: (entry) => modelEntryOf(entry)?.quantisation },
  {
    code: "rewriter",
    noun: "rewriter",
    of: ({ run: { manifest } }) => (manifest.imported ? undefined : (manifest.spec.rewriter ?? "rules")),
  },
  {
    code: "sampling",
    noun: "decoding",
    of(entry) {
      const { manifest } = entry.run;
      const { temperature, topP = 1, topK = "all" } = samplingOf(manifest.spec, modelEntryOf(entry)) ?? {};
      const here = temperature ? `temperature ${temperature}, top-p ${topP}, top-k ${topK}` : "greedy";
      return manifest.imported ? undefined : here;
    },
  },
  { code: "seed", noun: "seed", of: (entry) => specValue(entry, "seed") },
  { code: "max-tokens", noun: "token limit", of: (entry) => specValue(entry, "maxTokens") },
  {
    code: "engine",
    noun: "engine",
    of(entry) {
      const numerics = modelEntryOf(entry)?.numerics;
      return numerics && [numerics.engine, numerics.version, numerics.backend].filter(Boolean).join(" ");
    },
  },
];

function settingConfounds(entries: Entry[], nameOf: (entry: Entry) => string, unrecorded: string[] = []): Confound[] {
  const found = SETTINGS.flatMap(({ code, noun, remedy = "", of }) => {
    const known = entries.flatMap((entry) => {
      const value = of(entry);
      return value === undefined ? [] : [{ value, text: `${value} for ${nameOf(entry)}` }];
    });
    if (known.length < entries.length) unrecorded.push(noun);
    if (new Set(known.map(({ value }) => value)).size < 2) return [];
    return [{ code, message: `The ${noun} differs: ${known.map(({ text }) => text).join(", ")}.${remedy}` }];
  });
  if (unrecorded.length === 0) return found;
  return [...found, { code: "not-recorded", message: `Not recorded, and so not checked: ${unrecorded.join(", ")}.` }];
}

/** A watcher compares the same conditions again after each checkpoint, and must not read all their prompts each time. */
const wordings = new WeakMap<Condition, Map<Arm, Map<string, number>>>();

/** By item, a fingerprint of the prompt's words without the chat template, which is compared by itself. */
function wordingsOf(entry: Entry, arm: Arm): Map<string, number> {
  const { condition, run } = entry;
  const byArm = wordings.get(condition) ?? new Map<Arm, Map<string, number>>();
  const known = byArm.get(arm);
  if (known) return known;
  const [frame, byItem] = [frameOf(entry), new Map<string, number>()];
  const { before = "", after = "" } = (arm.reasoning !== "none" && frame?.thinking) || frame || {};
  for (const item of condition.items.keys()) {
    const prompt = run.log.get(condition.id, { item }, arm.name)?.prompt;
    // Where docot starts the answer for the model is a matter of placement.
    const inner = prompt?.slice(before.length).replace(/(?<=# Answer:)\n[^\n]*$/, "");
    const words = (after.trim() ? inner?.replace(after, " ") : inner)?.replace(/\s+/g, " ").trim();
    if (words) byItem.set(item, fingerprint(words));
  }
  wordings.set(condition, byArm.set(arm, byItem));
  return byItem;
}

function promptConfounds([first, ...others]: Entry[], items: string[]): Confound[] {
  if (!first) return [];
  return others.flatMap((other) => {
    const differing = FIXED_PROMPT_ARMS.flatMap((arm) => {
      const [reference, wording] = [wordingsOf(first, arm), wordingsOf(other, arm)];
      const count = items.filter((item) => {
        const [one, two] = [reference.get(item), wording.get(item)];
        return one && two && one !== two;
      }).length;
      return count > 0 ? [`${arm.name} (${count} of ${items.length} items)`] : [];
    });
    const message = `The prompts of ${other.name} and ${first.name} differ in ${differing.join(", ")}.`;
    return differing.length > 0 ? [{ code: "prompts" as const, message }] : [];
  });
}

/** What else differs between conditions that are meant to differ only in their model, or only in their shots. */
export function confoundsOf(entries: Entry[], by: "model" | "shots", items: string[]): Confound[] {
  if (by === "model") {
    const hasPrompts = ({ name }: Arm) =>
      entries.every(({ condition }) => [...(condition.arms.get(name)?.values() ?? [])].some((t) => t.promptHash));
    const unrecorded = FIXED_PROMPT_ARMS.some(hasPrompts) ? [] : ["prompts without a model's reasoning"];
    return [...promptConfounds(entries, items), ...settingConfounds(entries, ({ name }) => name, unrecorded)];
  }
  const nameOf = ({ condition }: Entry) => `${condition.id.shots}-shot`;
  const weights = new Set(entries.flatMap((entry) => modelEntryOf(entry)?.weightsSha256 ?? []));
  const otherWeights: Confound = { code: "engine", message: "The model has one name, but its weights differ." };
  return [...settingConfounds(entries, nameOf), ...(weights.size > 1 ? [otherWeights] : [])];
}
