#!/usr/bin/env node
// CommonJS, because loading an ES module starts libuv's thread pool and fixes its size. Each worker decodes on one of
// its threads, and there would be only four.
process.env.UV_THREADPOOL_SIZE ??= String(require("node:os").availableParallelism() + 4);

void import("./main.js");
