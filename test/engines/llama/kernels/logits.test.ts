import { describe } from "vitest";
import { openHardware } from "../../../../src/engines/llama/hardware.js";
import { compiledKernels, variantsFor } from "../../../../src/engines/llama/kernels/compile.js";
import { loadKernels } from "../../../../src/engines/llama/kernels/hook.js";
import { vectorMaths } from "../../../../src/engines/llama/kernels/logits.js";
import { hostRows } from "../../../../src/engines/local/logits.js";
import { VARIANTS } from "../../../../src/engines/local/native-config.js";
import { pickTokens } from "../../../../src/engines/local/picking.js";
import { pickingContract } from "../../picking-contract.js";

const runnable = variantsFor(openHardware("cpu").cpuFeatures);

for (const variant of VARIANTS) {
  describe.skipIf(!runnable.includes(variant))(variant, () => {
    pickingContract(async (logits, wants) => {
      const maths = vectorMaths(loadKernels(await compiledKernels(variant)), logits[0].length);
      const rows = hostRows((row) => logits[row], maths);
      return pickTokens(rows, wants);
    });
  });
}
