// Preloaded, it kills the process at its nth change to the folder KILL_IN, with half of a write done.
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");

const { KILL_IN, KILL_AT } = process.env;
const real = { ...fs };
const inFolder = new Set();
let changes = 0;
let depth = 0;

for (const name of ["openSync", "writeSync", "writeFileSync", "appendFileSync", "renameSync", "rmSync"]) {
  fs[name] = (target, ...rest) => {
    const ours = inFolder.has(target) || String(target).startsWith(KILL_IN);
    const isChange = ours && depth === 0 && !(name === "openSync" && String(rest[0]).startsWith("r"));
    if (isChange && ++changes === Number(KILL_AT)) {
      if (name.endsWith("FileSync")) real[name](target, rest[0].slice(0, rest[0].length >> 1));
      process.kill(process.pid, "SIGKILL");
    }
    depth++;
    try {
      const result = real[name](target, ...rest);
      if (name === "openSync") inFolder[ours ? "add" : "delete"](result);
      return result;
    } finally {
      depth--;
    }
  };
}
syncBuiltinESMExports();
