import { statSync } from "node:fs";
import { DocotError } from "../../base/errors.js";
import type { RunOptions } from "../../base/events.js";
import { isAtHand } from "../../base/hub/snapshot.js";
import { baseOf } from "./adapter/base.js";
import { type CatalogueEntry, catalogueEntryOf, readCatalogue } from "./catalogue.js";
import { conversionPath } from "./convert/convert.js";
import { type ModelFiles, modelFiles } from "./model-files.js";
import { type ModelReference, parseModelReference } from "./reference.js";

const CHECKPOINT_BITS = 16;

/** From a name such as model-Q4_K_M.gguf or F16/model.gguf. Block scales add about half a bit. */
function bitsPerWeight(name: string): number {
  const [, kind = "Q", bits = "8"] = name.match(/(?<![a-z])(I?Q|B?F)(\d\d?)(?=[-_./\\]|$)/i) ?? [];
  return Number(bits) + (/q/i.test(kind) ? 0.5 : 0);
}

/** The size of the GGUF that would be loaded. For a checkpoint it is an estimate. */
export function ggufBytes(model: ModelFiles): number {
  return model.kind !== "checkpoint"
    ? model.bytes
    : Math.round((model.bytes * bitsPerWeight(model.quant)) / CHECKPOINT_BITS);
}

/** Roughly how many parameters a model has, from the sizes of its files. It downloads no weights. */
export async function roughParameters(reference: ModelReference, options: RunOptions): Promise<number> {
  const model = await modelFiles(reference, options);
  const baseReference = await baseOf(model, reference, options);
  const listed = baseReference && catalogueEntryOf(baseReference.source);
  if (listed) return listed.parameters;
  const { kind, files, bytes } = baseReference ? await modelFiles(baseReference, options) : model;
  return (8 * bytes) / (kind === "gguf" ? bitsPerWeight(files[0] as string) : CHECKPOINT_BITS);
}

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

export interface ModelListing extends CatalogueEntry {
  name: string;
  /** In Q8_0, the default. */
  bytes: number;
  /** Whether it would run with no network. */
  present: boolean;
  fits: boolean;
}

const Q8_BYTES_PER_WEIGHT = 34 / 32;
/** Room for the cache of a few sequences. */
const WORKING_ROOM = 1.25;

export async function listModels(freeMemory: number): Promise<ModelListing[]> {
  const listed: ModelListing[] = [];
  for (const [name, entry] of readCatalogue()) {
    const { present } = await presence(parseModelReference(entry.source));
    const bytes = Math.round(entry.parameters * Q8_BYTES_PER_WEIGHT);
    listed.push({ name, ...entry, bytes, present, fits: bytes * WORKING_ROOM <= freeMemory });
  }
  return listed;
}
