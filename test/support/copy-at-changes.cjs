// Preloaded, it copies the folder WATCHED into COPIES at each change to it, as a kill would leave it: with half of a
// write done.
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const { join } = require("node:path");

const { WATCHED, COPIES } = process.env;
const real = { ...fs };
const inFolder = new Map();
let changes = 0;
let depth = 0;

function copyBefore(name, path, data) {
  const copy = join(COPIES, `${++changes}`);
  real.cpSync(WATCHED, copy, { recursive: true });
  if (name.endsWith("FileSync")) {
    const write = inFolder.has(path) ? real.appendFileSync : real[name];
    write((inFolder.get(path) ?? String(path)).replace(WATCHED, copy), data.slice(0, data.length >> 1));
  }
}

for (const name of ["openSync", "writeSync", "writeFileSync", "appendFileSync", "renameSync", "rmSync"]) {
  fs[name] = (target, ...rest) => {
    const ours = inFolder.has(target) || String(target).startsWith(WATCHED);
    const isChange = ours && depth === 0 && !(name === "openSync" && String(rest[0]).startsWith("r"));
    depth++;
    try {
      if (isChange) copyBefore(name, target, rest[0]);
      const result = real[name](target, ...rest);
      if (name === "openSync") inFolder[ours ? "set" : "delete"](result, String(target));
      return result;
    } finally {
      depth--;
    }
  };
}
syncBuiltinESMExports();
