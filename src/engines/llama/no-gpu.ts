import type { Backend } from "../local/native-config.js";
import { ProcessFailure } from "../local/process/failure.js";

type Cause = [signs: RegExp, explanation: string];

const FULL: Cause = [
  /out of (\w+ )?memory|OutOf\w+Memory/i,
  "The GPU has no memory free. End what is using it, or choose another GPU.",
];

/** The first that fits is told, since a missing driver also makes all that needs it fail. */
const CAUSES: Partial<Record<Backend, Cause[]>> = {
  cuda: [
    [
      /libcuda\.so|nvcuda\.dll|stub library/,
      "No NVIDIA driver is installed. With an NVIDIA GPU, install one; start a container with --gpus all.",
    ],
    [
      /no CUDA-capable device/,
      "NVIDIA's driver shows no GPU. Check that nvidia-smi lists one, and that CUDA_VISIBLE_DEVICES does not hide it.",
    ],
    [
      /driver version is insufficient|unsupported toolchain|requires a newer driver/,
      "NVIDIA's driver is too old. Update it until nvidia-smi shows CUDA 13.1 or later. If it shows 12.4 or later, CUDA 12's cudart and cuBLAS will do instead.",
    ],
    [
      /no kernel image|no device code/,
      "This llama.cpp has no kernels for so old a GPU. Try --gpu vulkan, or run the model on a server.",
    ],
    FULL,
    // A library that loaded and then failed says more than one that is not there.
    [/CUDA error|failed to initialize/, ""],
    [
      /lib(cudart|cublas)\w*\.so|ggml-cuda\.dll/,
      "CUDA's libraries cudart and cuBLAS are not both found. Install them in version 13 or 12, and add their folder to LD_LIBRARY_PATH (PATH on Windows).",
    ],
  ],
  vulkan: [
    [
      /libvulkan\.so|vulkan-1\.dll/,
      "Vulkan's loader is not installed. Install it (libvulkan1 on Debian and Ubuntu) and your GPU's Vulkan driver.",
    ],
    FULL,
    [
      /^\s*$|IncompatibleDriver|No devices found/,
      "No GPU has a Vulkan driver. Install your GPU's (mesa-vulkan-drivers for AMD and Intel), and check that vulkaninfo lists it.",
    ],
  ],
};

/** A GPU backend has no device on which a kernel runs. */
export class NoGpu extends ProcessFailure {
  /** The cause and its remedy, in whole sentences. */
  readonly explanation: string;

  /** `said` is what the system, the driver or llama.cpp said, for each build of the backend that was tried. */
  constructor(backend: Backend, said: string[]) {
    const evidence = said.join("\n").trim();
    super(evidence || "it lists no device");
    const known = CAUSES[backend]?.find(([signs]) => signs.test(evidence))?.[1];
    const line = /CUDA error.*|failed to initialize.*/.exec(evidence)?.[0] ?? this.message;
    this.explanation = known || `It did not start (${line}). Check the GPU's driver.`;
  }
}

export const notInstalled = (backend: Backend) =>
  backend === "metal" && process.platform !== "darwin"
    ? "Metal is only on Apple's computers."
    : `No ${backend} build of llama.cpp is installed. If this platform has one, it comes with docot's optional dependencies: npm install --include=optional.`;
