const PART = /-(\d{5})-of-(\d{5})\.gguf$/;

/** All the files of the GGUF that `file` is, or is a part of, in order. llama.cpp finds the rest from the first. */
export function ggufParts(file: string): string[] {
  const [, part, count] = file.match(PART) ?? [];
  if (!(Number(part) >= 1 && Number(part) <= Number(count))) return [file];
  return Array.from({ length: Number(count) }, (_, index) =>
    file.replace(PART, `-${String(index + 1).padStart(5, "0")}-of-${count}.gguf`),
  );
}
