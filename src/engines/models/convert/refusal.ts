import { DocotError } from "../../../base/errors.js";

export const USE_REFERENCE_CONVERTER =
  "Convert it with llama.cpp's convert_hf_to_gguf.py, and give --model the GGUF file.";

export function cannotConvert(place: string, reason: string): DocotError {
  return new DocotError(`Cannot convert ${place}: ${reason}.`, USE_REFERENCE_CONVERTER);
}
