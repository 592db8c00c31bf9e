import { digest } from "../../base/digest.js";
import { DocotError, messageOf } from "../../base/errors.js";
import { cachePath } from "../../base/home.js";
import { writeJsonFile } from "../../base/json-file.js";
import { describeHardware } from "../../base/machine.js";
import type { EngineInfo } from "../engine.js";
import { type Backend, checkCombination, configSchema, type NativeConfig, nativeConfig } from "./native-config.js";

/** A model on some hardware. */
export interface Target {
  weightsSha256: string;
  engine: string;
  backend: Backend;
  device: string;
}

/** The nodes of a cluster share one home, so the hardware is part of the name. */
export function savedConfigFile({ weightsSha256, engine, backend, device }: Target): string {
  const { platform, cpu, cores } = describeHardware();
  const hardware = digest(JSON.stringify([engine, device, platform, cpu, cores]));
  return cachePath("native-config", `${weightsSha256.slice(0, 16)}-${backend}-${hardware}.json`);
}

/** Makes a config the default for this model on this hardware, and gives its file. Keys of no config are ignored. */
export function saveNativeConfig(
  { weightsSha256, adapter, numerics }: EngineInfo,
  config: Partial<NativeConfig>,
): string {
  const target = { weightsSha256: adapter?.baseSha256 ?? weightsSha256, ...numerics } as unknown as Target;
  const saved = configSchema
    .partial()
    .strip()
    .parse({ ...config, backend: target.backend });
  const file = savedConfigFile(target);
  checkCombination({ ...nativeConfig(target.backend), ...saved }, file);
  try {
    writeJsonFile(file, saved);
  } catch (error) {
    throw new DocotError(
      `Cannot save ${file}: ${messageOf(error)}.`,
      "Set DOCOT_HOME to a folder that can be written.",
    );
  }
  return file;
}
