import { Template } from "@huggingface/jinja";

/** What Python's Jinja has and the JavaScript one lacks, written another way. */
const REWRITES: [RegExp, string][] = [
  // K2 Horizon
  [/\bsameas (true|false)\b/g, "$1"],
  // Hunyuan 3
  [/('[^'{}]*\{\}[^'{}]*')\.format\((\w+)\)/g, "($1 | replace('{}', $2))"],
  // Functionary filters tools that are none, and Muse looks none up in a table.
  [/\btools(?= *\| *(select|reject)attr)/g, "(tools or [])"],
  [/\b(\w+) in \1_map\b/g, "($1 is not none and $&)"],
  // Seed-OSS has a table with numbers for keys.
  [/^( *)(\d+)(?=: +\d+,?$)/gm, "$1'$2'"],
  [/\bthinking_budget <= k\b/g, "$& | int"],
];

/** A template that renders as it stands is never rewritten. */
export function renderJinja(source: string, variables: Record<string, unknown>): string {
  try {
    return new Template(source).render(variables);
  } catch {
    const rewritten = REWRITES.reduce((text, [pattern, replacement]) => text.replace(pattern, replacement), source);
    // transformers always defines these two.
    return new Template(rewritten).render({ tools: null, documents: null, ...variables });
  }
}
