import { Command } from "commander";

export const showCommand = new Command("show").description("print one item's prompts, replies and answers");
