import { Command } from "commander";

export const benchCommand = new Command("bench").description("find the fastest settings for a model on this machine");
