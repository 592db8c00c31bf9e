// llama.cpp's CPU build, which passes for a GPU so that it gets a GPU's plan.
import * as real from "../../dist/engines/llama/worker.js";

const FREE = 2 ** 33;
const onCpu = (task) => (config) => task({ ...config, backend: "cpu" });

export const open = () => ({ ...real.open("cpu"), backend: "cuda", gpus: ["CPU"], freeVram: FREE, freeOnEach: [FREE] });
export const prove = () => {};
export const [inspect, measure] = [real.inspect, real.measure].map(onCpu);
export const serve = ({ input, port }) => real.serve({ input: { ...input, backend: "cpu" }, port });
export default open;
