import { openLlamaEngine } from "../../../src/engines/llama/engine.js";
import { tinyModel } from "../../support/tiny-model.js";
import { engineContract } from "../contract.js";

const weights = tinyModel();

engineContract("llama.cpp", () => openLlamaEngine(weights, { gpu: "off", workers: 1, threads: 1, context: 256 }));
