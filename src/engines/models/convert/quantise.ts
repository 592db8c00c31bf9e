export const QUANTS = ["Q8_0", "F16"] as const;
export type Quant = (typeof QUANTS)[number];
export type TensorType = Quant | "F32";

export const isQuant = (name: string): name is Quant => QUANTS.includes(name as Quant);

/** Made by llama.cpp's quantiser: its number for each, and about how many bits a weight then takes. */
export const K_QUANTS = { Q6_K: { fileType: 18, bits: 6.6 }, Q4_K_M: { fileType: 15, bits: 4.9 } };
export type KQuant = keyof typeof K_QUANTS;

export const isKQuant = (name: string): name is KQuant => Object.hasOwn(K_QUANTS, name);

export const Q8_BLOCK = 32;
const Q8_BLOCK_BYTES = 2 + Q8_BLOCK;

export function encodedBytes(type: TensorType, values: number): number {
  return type === "Q8_0" ? (values / Q8_BLOCK) * Q8_BLOCK_BYTES : values * (type === "F16" ? 2 : 4);
}

/** Each block is a half-precision scale and 32 bytes. Every step rounds to single precision, to match llama.cpp to the bit. */
function encodeQ8(values: Float32Array, output: Buffer): void {
  for (let start = 0, at = 0; start < values.length; start += Q8_BLOCK, at += Q8_BLOCK_BYTES) {
    let largest = 0;
    for (let i = 0; i < Q8_BLOCK; i++) largest = Math.max(largest, Math.abs(values[start + i] as number));
    const scale = Math.fround(largest / 127);
    const inverse = scale === 0 ? 0 : Math.fround(1 / scale);
    output.writeUInt16LE(toHalf(scale), at);
    for (let i = 0; i < Q8_BLOCK; i++) {
      const scaled = Math.fround((values[start + i] as number) * inverse);
      output[at + 2 + i] = Math.trunc(scaled + 0.5 * Math.sign(scaled));
    }
  }
}

export function encode(type: TensorType, values: Float32Array): Uint8Array {
  if (type === "F32") return new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
  const output = Buffer.allocUnsafe(encodedBytes(type, values.length));
  if (type === "Q8_0") encodeQ8(values, output);
  else for (let i = 0; i < values.length; i++) output.writeUInt16LE(toHalf(values[i] as number), 2 * i);
  return output;
}

/** False if a value is not a number, or is too large for the type: the model would then give nonsense. */
export function canEncode(type: TensorType, values: Float32Array): boolean {
  const limit = { F32: Number.POSITIVE_INFINITY, F16: 65520, Q8_0: 65504 * 127 }[type];
  for (let i = 0; i < values.length; i++) if (!(Math.abs(values[i] as number) < limit)) return false;
  return true;
}

/** IEEE half precision, which Node 20 has no array type for. The polyfill, @petamoriken/float16, is 50 times slower. */

const float = new Float32Array(1);
const floatBits = new Uint32Array(float.buffer);

/** The bits of the nearest half, ties to even. */
export function toHalf(value: number): number {
  float[0] = value;
  const bits = floatBits[0] as number;
  const sign = (bits >>> 16) & 0x8000;
  const magnitude = bits & 0x7fffffff;
  if (magnitude > 0x7f800000) return sign | 0x7e00;
  if (magnitude >= 0x477ff000) return sign | 0x7c00;
  if (magnitude >= 0x38800000) return sign | ((magnitude - 0x38000000 + 0xfff + ((magnitude >>> 13) & 1)) >>> 13);
  // Below the smallest normal half, steps are 2^-24. Adding 2^52 makes the hardware round to a whole step.
  return sign | (Math.abs(float[0] as number) * 2 ** 24 + 2 ** 52 - 2 ** 52);
}

export function fromHalf(bits: number): number {
  const exponent = (bits >>> 10) & 0x1f;
  const fraction = bits & 0x3ff;
  const sign = bits & 0x8000 ? -1 : 1;
  if (exponent === 0x1f) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  return sign * (exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction * 2 ** -24);
}
