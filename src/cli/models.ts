import { Command } from "commander";
import { formatOption, printJson } from "./options.js";

export const modelsCommand = new Command("models")
  .description("list the catalogue, and whether each model is here and fits in memory")
  .addOption(formatOption("text", "json"))
  .action(async ({ format }: { format: "text" | "json" }) => {
    const llama = await (await import("../tools/doctor.js")).llamaBackend();
    const freeMemory =
      (await import("../base/machine.js")).availableMemory() + ("error" in llama ? 0 : llama.freeGpuMemory);
    const models = await (await import("../engines/models/listing.js")).listModels(freeMemory);
    if (format === "json") printJson({ models });
    else console.log((await import("../report/terminal/machine-text.js")).modelsText(models, freeMemory));
  });
