import { Command } from "commander";
import { formatOption, printJson } from "./options.js";

export const doctorCommand = new Command("doctor")
  .description("try each backend, and show the GPU, cores, memory and cache that a run would find")
  .addOption(formatOption("text", "json"))
  .action(async ({ format }: { format: "text" | "json" }) => {
    const facts = await (await import("../tools/doctor.js")).checkup();
    if (format === "json") printJson(facts);
    else console.log((await import("../report/terminal/machine-text.js")).checkupText(facts));
  });
