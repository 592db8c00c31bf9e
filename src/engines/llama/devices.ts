import type { Hardware } from "./hardware.js";

const VARIABLES: Record<string, string> = { cuda: "CUDA_VISIBLE_DEVICES", vulkan: "GGML_VK_VISIBLE_DEVICES" };
// Vulkan's numbers also count software renderers and second drivers, which llama.cpp leaves out of its own list.
const HIDDEN_VULKAN_DEVICES = 4;

/** For each device that may be one of these GPUs, the environment that shows a process that device alone. */
export function singleDevices({ backend, gpus }: Hardware, env = process.env): Record<string, string>[] {
  const variable = VARIABLES[backend];
  if (!variable || gpus.length < 2) return [];
  // A scheduler's list may hold numbers or UUIDs. CUDA ignores all from the first that is not a device.
  const given = env[variable]?.split(/[\s,]+/).filter(Boolean);
  const count = gpus.length + (backend === "vulkan" ? HIDDEN_VULKAN_DEVICES : 0);
  const ids = given?.slice(0, gpus.length) ?? Array.from({ length: count }, (_, index) => String(index));
  return ids.map((id) => ({ [variable]: id }));
}

/** Two kinds of GPU round differently, so one is chosen: the run folder's, or that with the most memory of its own. */
export function likeDevices<T extends { hardware: Hardware }>(
  devices: T[],
  isRecorded: (gpus: string[]) => boolean,
): T[] {
  const nameOf = ({ hardware }: T) => hardware.gpus.join();
  const ownMemory = (group: T[]) =>
    group.reduce((sum, { hardware }) => sum + (hardware.unifiedVram > 0 ? 0 : hardware.freeVram), 0);
  const groups = [...new Set(devices.map(nameOf))].map((name) => devices.filter((device) => nameOf(device) === name));
  const recorded = groups.find((group) => group.some(({ hardware }) => isRecorded(hardware.gpus)));
  const chosen = recorded ?? groups.sort((a, b) => ownMemory(b) - ownMemory(a))[0] ?? [];
  return chosen.sort((a, b) => b.hardware.freeVram - a.hardware.freeVram);
}

/** Such as "2 × A100 and T4". */
export const gpuList = (gpus: string[]) =>
  [...new Set(gpus)]
    .map((name) => [name, gpus.filter((other) => other === name).length] as const)
    .map(([name, count]) => (count > 1 ? `${count} × ${name}` : name))
    .join(" and ");
