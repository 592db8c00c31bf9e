import { temporaryFolder } from "./folders.js";
import { importRows, rowsOf } from "./imported.js";
import { ANSWERERS, runScripted, scriptedModel, scriptFor } from "./scripted.js";

/** Three stages of one model, out of order, each at two numbers of shots. */
export async function familyRun() {
  const out = temporaryFolder();
  const stages = { "owl-base": "isolated", "owl-sft": "full-connection", "owl-dpo": "causal-chain" };
  const models = Object.entries(stages).map(([name, kind]) => scriptedModel(name, scriptFor(ANSWERERS[kind])));
  return { out, report: await runScripted(models, { out, items: 12, shots: [0, 2], arms: ["default", "early"] }) };
}

export const NASTY = `</script><img src=x onerror="window.hit=1"><!--<script>]]>&amp;'"</style></svg>$&`;

/** Markup in every name and text that a user or a model can write. */
export const nastyRun = () =>
  importRows(
    ["base", "sft"].flatMap((stage) =>
      rowsOf(
        2,
        {
          control: () => ({ answer: 1, prompt: `\n${NASTY} one\r\n`, reply: NASTY }),
          corrupt: () => ({ answer: NASTY, prompt: `\n${NASTY} two\r\n`, reply: `\u001b[2J\u2028${NASTY}\0\ud800` }),
        },
        (index) => ({
          model: `${NASTY}-${stage}`,
          task: `../${NASTY}\u0001`,
          item: NASTY + index,
          question: NASTY + index,
        }),
      ),
    ),
  );
