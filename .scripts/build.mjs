// Installs what is missing, then compiles. It uses Node alone, since it is the first thing a fresh clone runs.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildPage } from "./build-page.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

function npm(args) {
  // Output goes to stderr, so that stdout holds only what the user asked for.
  const { status } = spawnSync(`npm ${args}`, { shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

const stamp = "node_modules/.docot-lock-hash";
const lockHash = createHash("sha256").update(readFileSync("package-lock.json")).digest("hex");
const installed = existsSync(stamp)
  ? readFileSync(stamp, "utf8") === lockHash
  : existsSync("node_modules/.package-lock.json") && existsSync("node_modules/typescript");

// llama.cpp comes prebuilt inside its packages, so no install script is needed.
if (!installed) npm("ci --include=dev --ignore-scripts --no-audit --no-fund");
writeFileSync(stamp, lockHash);

npm("exec --offline --no -- tsc");
buildPage(npm);
chmodSync("dist/cli/bin.cjs", 0o755);
