import { statSync } from "node:fs";
import { DocotError } from "../../base/errors.js";
import { isAtHand } from "../../base/hub/snapshot.js";
import { conversionPath } from "./conversion-cache.js";
import { modelFiles } from "./model-files.js";
import type { ModelReference } from "./reference.js";
import { ggufBytes } from "./size.js";

export interface Presence {
  /** Whether the model needs no network: all its files are here, or its conversion is. */
  present: boolean;
  /** The size of the GGUF that would be loaded, or an estimate. Unknown until the model's files have been listed. */
  bytes?: number;
}

/** It opens no connection and reads no weights. A reference that leads to no whole model is absent. */
export async function presence(reference: ModelReference): Promise<Presence> {
  const model = await modelFiles(reference, { offline: true }).catch((error) => {
    if (!(error instanceof DocotError)) throw error;
  });
  if (!model) return { present: false };
  if (model.kind === "checkpoint" && model.snapshot) {
    const conversion = statSync(await conversionPath(model, {}), { throwIfNoEntry: false });
    if (conversion) return { present: true, bytes: conversion.size };
  }
  const { snapshot, files } = model;
  return { present: !snapshot || files.every((file) => isAtHand(snapshot, file)), bytes: ggufBytes(model) };
}
